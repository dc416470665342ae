// RUN: cargo rhls cosim %s --top dsp::kernel

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <complex>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>

namespace dsp {

template <typename T, int N> class Average {
    std::array<T, N> window{};

  public:
    T push(T sample) {
        std::shift_right(window.begin(), window.end(), 1);
        window.front() = sample;
        return std::accumulate(window.begin(), window.end(), T{}) / N;
    }
};

struct Stage {
    virtual int apply(int x) const = 0;
    virtual int twice(int x) const { return apply(apply(x)); }
    virtual ~Stage() = default;
};
struct Gain : Stage {
    int gain;
    explicit Gain(int gain) : gain(gain) {}
    int apply(int x) const override { return x * gain; }
};
struct Limit : Stage {
    int apply(int x) const override { return std::clamp(x, -50, 50); }
    int twice(int x) const override { return apply(x); }
};

struct Counter {
    int &count;
    ~Counter() { count++; }
};

constexpr auto squares = [] {
    std::array<uint8_t, 16> table{};
    for (int i = 0; i < 16; i++) table[i] = i * i;
    return table;
}();

static std::optional<int> first_negative(std::span<const int> values) {
    auto found = std::ranges::find_if(values, [](int value) { return value < 0; });
    return found == values.end() ? std::nullopt : std::optional(*found);
}

std::pair<int, bool> kernel(std::array<int, 8> &samples, const int (&weights)[2], int &destroyed, unsigned mode) {
    static Average<int, 4> average;
    Counter counter{destroyed};
    Gain gain(weights[0]);
    Limit limit;
    const Stage &stage = mode & 1 ? static_cast<const Stage &>(gain) : limit;
    for (int &sample : samples) sample = stage.twice(sample) - average.push(sample);

    std::function<int(int)> shift = [&](int x) { return x + weights[1]; };
    std::variant<int, std::complex<short>> choice = shift(samples[0]);
    if (mode & 2) choice = std::complex<short>(samples[1], 2) * std::complex<short>(3, mode);
    int chosen = std::visit([](auto value) { return int(std::real(std::complex<short>(value))); }, choice);

    auto [low, high] = std::minmax_element(samples.begin(), samples.end());
    std::swap(*low, *high);
    auto negative = first_negative(samples);
    int bits = std::bitset<12>(mode).count() + std::bit_width(mode) + std::string_view("hardware").find('a' + mode);
    return {chosen + negative.value_or(0) + squares.at(mode % 16) + bits, negative.has_value()};
}

} // namespace dsp

int main() {
    int destroyed = 0, weights[2] = {3, -4};
    for (unsigned mode = 0; mode < 5; mode++) {
        std::array<int, 8> samples = {7, 90, -3, 12, 64, -80, 1, int(mode)};
        dsp::kernel(samples, weights, destroyed, mode);
    }
    return destroyed != 5;
}
