#include <hls_stream.h>
#include <rhls.h>

#include <array>

namespace geometry {
template <class T>
struct Pair {
    T first, second;
};
}  // namespace geometry

RHLS_KERNEL float swap_and_sum(geometry::Pair<float> &pair, const std::array<short, 2> &weights) {
    pair = {pair.second, pair.first};
    return pair.first * weights[0] + pair.second * weights[1];
}

RHLS_KERNEL void keep_positive(hls::stream<short> &values, hls::stream<int> &kept, int count) {
    for (short value; count > 0 && values.read_nb(value); count--) {
        if (value > 0) kept << value;
    }
}

RHLS_KERNEL void deal(hls::stream<short> &values, hls::stream<int> hands[2], int count) {
    for (int i = 0; i < count; i++) hands[i % 2] << values.read();
}
