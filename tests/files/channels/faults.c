// RUN: not cargo rhls synth %s --top lonely -o %t 2>&1 | FileCheck %s --check-prefix LONELY
// RUN: not cargo rhls synth %s --top varying -o %t 2>&1 | FileCheck %s --check-prefix VARYING
// RUN: not cargo rhls synth %s --top beyond -o %t 2>&1 | FileCheck %s --check-prefix BEYOND
// RUN: not cargo rhls cosim %s --top crowded 2>&1 | FileCheck %s --check-prefix CROWDED
// RUN: cargo rhls cosim %s --top roomy 2>&1 | not grep warning

void hls_stream_enq_int(unsigned channel, int value);
int hls_stream_deq_int(unsigned channel, unsigned slots);

// LONELY: error: nothing in the kernel takes values from `stream[3]`
// LONELY-NEXT: faults.c:[[@LINE+1]]
void lonely(int x) { hls_stream_enq_int(3, x); }

// VARYING: error: which stream this is, is not known at compile time
// VARYING-NEXT: faults.c:[[@LINE+1]]
int varying(unsigned channel) { return hls_stream_deq_int(channel, 4); }

// BEYOND: error: this stream lies outside `stream`
// BEYOND-NEXT: faults.c:[[@LINE+1]]
void beyond(int x) { hls_stream_enq_int(256, x); }

// Both loops use `data`, so the first ends before the second starts. How long it is, is not known.
static void reverse(int data[100], int count, unsigned channel, unsigned slots) {
    // CROWDED: warning: this loop cannot run beside the code that empties its channel: both use `data`
    // CROWDED: the hardware is deadlocked
    // CROWDED-NEXT: faults.c:[[@LINE+1]] waits for `stream[0]`, which is full
    for (int i = 0; i < count; i++) hls_stream_enq_int(channel, data[i]);
    for (int i = count - 1; i >= 0; i--) data[i] = hls_stream_deq_int(channel, slots);
}

void crowded(int data[100], int count) { reverse(data, count, 0, 4); }
void roomy(int data[100]) { reverse(data, 100, 1, 100); }

int main(void) {
    int data[100];
    for (int i = 0; i < 100; i++) data[i] = i * i;
    crowded(data, 100);
    roomy(data);
    return data[7] != 49;
}
