// RUN: cargo rhls cosim %s --top gather -o %t 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t/report.json

// CHECK-NOT: warning
// CHECK: root 5
// CHECK-NEXT: sum -9 of 3: 0.25
// CHECK: `gather` passed

// The false condition leaves the second loop pipelined.
// REPORT: "limit": "a directive turns pipelining off"
// REPORT-NOT: turns pipelining off
#include <etc/ap_utils.h>
#include <hls_array_partition.h>
#include <hls_burst_maxi.h>
#include <hls_fence.h>
#include <hls_math.h>
#include <hls_print.h>

#define SLOW 1

template <int Mode> int total(hls::burst_maxi<int> from, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
#pragma HLS if (Mode == (SLOW)) pipeline off
        sum += from.read();
    }
    return sum;
}

void gather(hls::burst_maxi<int> from, hls::burst_maxi<int> to, int count) {
#pragma HLS alias ports = from, to distance = 0
    from.read_request(1, count);
    from.read_request(20, count);
    to.write_request(20, 2);
    to.write(total<1>(from, count));
    hls::fence(from, to);
    to.write(total<0>(from, count), 0b0001);
    to.write_response();
    hls::print("root %d\n", int(hls::sqrt(25.0f)) * hls::abs(ap_int<4>(-1)).to_int());
    static const short table[] = {-1, -2, -4, -8};
    short sum = hls::gather<short, 2>(table, {size_t(count), 0}).reduce_add();
    std::cout << "sum " << sum << " of " << unsigned(count) << ':' << ' ' << 0.75f / count << std::endl;
}

int main() {
    int data[32];
    for (int i = 0; i < 32; i++) data[i] = 100 * i;
    gather(data, data, 3);
    assert(data[20] == 600 && data[21] == ((2100 & ~255) | ((600 + 2100 + 2200) & 255)));
}
