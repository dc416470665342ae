// Reads and drives the ports of a Verilated module.
#ifndef RHLS_SIM_PIN_H
#define RHLS_SIM_PIN_H

#include <algorithm>
#include <cstring>

#include "model.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ports and memory are copied to each other byte for byte");

namespace rhls {

// SplitMix64. The same seed gives the same run on every platform.
class Random {
public:
    explicit Random(uint64_t seed) : state_(seed) {}

    uint64_t next() {
        uint64_t z = state_ += 0x9e3779b97f4a7c15;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
        z = (z ^ z >> 27) * 0x94d049bb133111eb;
        return z ^ z >> 31;
    }

    uint64_t below(uint64_t limit) { return next() % limit; }

    void fill(uint8_t* bytes, size_t count) {
        for (size_t done = 0; done < count; done += 8) {
            uint64_t word = next();
            for (size_t i = done; i < std::min(count, done + 8); i++, word >>= 8) bytes[i] = uint8_t(word);
        }
    }

private:
    uint64_t state_;
};

// `memcpy`, without the call for the sizes that nearly every access has.
inline void copy(void* to, const void* from, size_t count) {
    switch (count) {
    case 1: std::memcpy(to, from, 1); break;
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    default: std::memcpy(to, from, count);
    }
}

// Verilator keeps a port little-endian, and needs the bits above its width to stay 0.
class Pin {
public:
    Pin(void* data, uint32_t width) : data_(static_cast<uint8_t*>(data)), width_(width) {}

    bool present() const { return width_ != 0; }
    uint32_t width() const { return width_; }
    size_t size() const { return (size_t(width_) + 7) / 8; }
    const uint8_t* bytes() const { return data_; }

    bool high() const { return *data_ != 0; }
    bool bit(size_t index) const { return data_[index / 8] >> index % 8 & 1; }

    // The low 64 bits.
    uint64_t number() const {
        uint64_t value = 0;
        copy(&value, data_, width_ <= 8 ? 1 : width_ <= 16 ? 2 : width_ <= 32 ? 4 : 8);
        return value;
    }

    // Widens the port to `count` bytes, as `type` is widened in memory.
    void read(uint8_t* to, size_t count, const Type& type) const {
        if (width_ >= count * 8) return copy(to, data_, count);
        const Type* scalar = &type;
        while (scalar->element) scalar = scalar->element;
        bool negative = scalar->kind == Type::SIGNED && bit(width_ - 1);
        std::memset(to, negative ? 0xff : 0, count);
        std::memcpy(to, data_, size());
        if (negative && width_ % 8) to[size() - 1] |= uint8_t(0xff << width_ % 8);
    }

    void set(bool value) const { *data_ = value && present(); }

    // Takes the low bits of `count` bytes.
    void drive(const void* from, size_t count) const {
        copy(data_, from, std::min(count, size()));
        if (count < size()) std::memset(data_ + count, 0, size() - count);
        trim();
    }

    // For an input that the protocol leaves undefined: hardware that depends on it then goes wrong.
    void scramble(Random& random) const {
        random.fill(data_, size());
        trim();
    }

private:
    void trim() const {
        if (width_ % 8) data_[width_ / 8] &= uint8_t((1 << width_ % 8) - 1);
    }

    uint8_t* data_;
    uint32_t width_;
};

}  // namespace rhls

#endif
