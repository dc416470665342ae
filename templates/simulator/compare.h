// Compares the memory that the native kernel left with what the hardware would have left.
#ifndef RHLS_SIM_COMPARE_H
#define RHLS_SIM_COMPARE_H

#include <cmath>
#include <tuple>
#include <sstream>

#include "arguments.h"
#include "unset.h"

namespace rhls {

// What the native kernel stored. `rhls-compiler` passes these numbers; a float's is its size.
enum Stored : uint8_t { NOTHING = 0, BYTES = 1, FLOAT16 = 2, SCALAR = 3, FLOAT32 = 4, FLOAT64 = 8 };

inline bool is_float(unsigned stored) { return stored == FLOAT16 || stored == FLOAT32 || stored == FLOAT64; }

struct NativeWrite {
    // The value before the call.
    uint8_t before;
    Stored stored;
    // The place of this byte in its float.
    uint8_t position;
};

// The bits of a scalar, moved down to bit 0.
class Value {
public:
    template <class ReadByte>
    Value(const Scalar& scalar, ReadByte read) : kind_(scalar.kind), bits_(scalar.bits), words_((bits_ + 63) / 64) {
        for (size_t bit = 0; bit < bits_; bit++) {
            size_t from = scalar.first_bit + bit;
            words_[bit / 64] |= uint64_t(read(scalar.address + from / 8) >> from % 8 & 1) << bit % 64;
        }
    }

    bool agrees(const Value& other) const {
        return words_ == other.words_ || (is_float() && std::isnan(number()) && std::isnan(other.number()));
    }

    // Whether this is the hardware's address of a local variable, and `native` the processor's. Both died with the call.
    bool dangles_like(const Value& native) const {
        constexpr uint64_t VIRTUAL_PREFIX = 0xf, STACK_BYTES = uint64_t(1) << 26;
        uint64_t frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
        return kind_ == Type::POINTER && words_[0] >> (bits_ - 4) == VIRTUAL_PREFIX &&
               std::min(native.words_[0] - frame, frame - native.words_[0]) < STACK_BYTES;
    }

    std::string text() const {
        char text[64];
        if (is_float()) {
            std::snprintf(text, sizeof text, "%.*g", bits_ <= 32 ? 9 : 17, number());
            return text + (" (" + hex(words_[0]) + ")");
        }
        if (bits_ <= 64 && kind_ == Type::UNSIGNED) return std::to_string(words_[0]);
        if (bits_ <= 64 && kind_ == Type::SIGNED) return std::to_string(int64_t(words_[0] << (64 - bits_)) >> (64 - bits_));
        std::string digits = hex(words_.back());
        for (size_t word = words_.size() - 1; word-- > 0; digits += text) {
            std::snprintf(text, sizeof text, "%016" PRIx64, words_[word]);
        }
        return digits;
    }

private:
    bool is_float() const { return kind_ == Type::FLOAT && (bits_ == 16 || bits_ == 32 || bits_ == 64); }

    static double value_of_half(uint64_t bits) {
        int exponent = bits >> 10 & 31, fraction = bits & 1023;
        double finite = exponent ? std::ldexp(1024 + fraction, exponent - 25) : std::ldexp(fraction, -24);
        double magnitude = exponent < 31 ? finite : fraction ? NAN : INFINITY;
        return bits >> 15 ? -magnitude : magnitude;
    }

    double number() const {
        if (bits_ == 16) return value_of_half(words_[0]);
        float narrow;
        double wide;
        std::memcpy(&narrow, words_.data(), sizeof narrow);
        std::memcpy(&wide, words_.data(), sizeof wide);
        return bits_ == 32 ? narrow : wide;
    }

    Type::Kind kind_;
    size_t bits_;
    std::vector<uint64_t> words_;
};

inline uint8_t host_byte(uintptr_t address) { return *reinterpret_cast<const uint8_t*>(address); }

// Describes the first of `scalars` on which the hardware disagrees with host memory, in a bit that has been set there.
template <class ReadHardware>
std::optional<std::string> first_disagreement(const std::vector<Scalar>& scalars, ReadHardware read_hardware) {
    auto read_set_bits = [&](uintptr_t address) {
        uint8_t unset = unset_bits(address);
        return uint8_t((read_hardware(address) & ~unset) | (host_byte(address) & unset));
    };
    for (const Scalar& scalar : scalars) {
        Value hardware(scalar, read_hardware), native(scalar, host_byte);
        if (Value(scalar, read_set_bits).agrees(native) || hardware.dangles_like(native)) continue;
        return ticked(scalar.name) + " is " + hardware.text() + " in hardware but " + native.text() + " natively";
    }
    return std::nullopt;
}

inline std::optional<std::string> compare_values(const std::string& name, const Type& type, const uint8_t* hardware,
                                                 const void* native) {
    uintptr_t start = reinterpret_cast<uintptr_t>(native);
    for (size_t offset = 0; offset < type.size; offset++) {
        if (hardware[offset] == host_byte(start + offset)) continue;
        std::vector<Scalar> scalars;
        find_scalars(type, start, name, start + offset, scalars);
        auto found = first_disagreement(scalars, [&](uintptr_t address) { return hardware[address - start]; });
        if (found) return found;
    }
    return std::nullopt;
}

// Compares the values that a stream is left with.
inline std::optional<std::string> compare_streams(const Connection& stream, rhls_region hardware, rhls_region native) {
    size_t size = stream.type->size;
    const uint8_t *ours = static_cast<uint8_t*>(hardware.address), *theirs = static_cast<uint8_t*>(native.address);
    for (size_t at = 0; !stream.stream.is_input && at < std::min(hardware.bytes, native.bytes); at += size) {
        if (std::memcmp(ours + at, theirs + at, size) == 0) continue;
        if (auto found = compare_values(element_name(stream, at), *stream.type, ours + at, theirs + at)) return found;
    }
    if (hardware.bytes == native.bytes) return std::nullopt;
    return ticked(stream.name) + " is left with " + std::to_string(hardware.bytes / size) + " values in hardware but " +
           std::to_string(native.bytes / size) + " natively";
}

inline std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
    return lines;
}

inline std::string sorted_lines(const std::string& text) {
    std::vector<std::string> lines = lines_of(text);
    std::sort(lines.begin(), lines.end());
    std::string sorted;
    for (const std::string& line : lines) sorted += line + "\n";
    return sorted;
}

inline std::optional<std::string> compare_text(const std::string& hardware, const std::string& native) {
    if (hardware == native) return std::nullopt;
    auto differs = std::mismatch(hardware.begin(), hardware.end(), native.begin(), native.end()).first;
    size_t start = std::find(std::make_reverse_iterator(differs), hardware.rend(), '\n').base() - hardware.begin();
    auto line = [&](const std::string& text) {
        if (start == text.size()) return std::string("missing");
        size_t end = text.find('\n', start);
        std::string quoted = "\"";
        for (char letter : text.substr(start, end - start)) quoted += letter ? std::string(1, letter) : "\\0";
        return quoted + (end == text.npos ? "\"" : "\\n\"");
    };
    return "line " + std::to_string(1 + std::count(hardware.begin(), differs, '\n')) + " of the printed text is " +
           line(hardware) + " in hardware but " + line(native) + " natively";
}

// Host memory holds the native kernel's results. The hardware's are its overlay on the memory from before the call.
class MemoryComparison {
public:
    // `is_settled` tells the bytes whose writes have been compared one by one.
    template <class IsSettled>
    MemoryComparison(const Model& model, Arguments& arguments, const ByteMap<NativeWrite>& native, IsSettled is_settled)
        : model_(model), arguments_(arguments), native_(native) {
        const ByteMap<Overlay::Cell>& hardware = arguments.overlay().cells();
        hardware.each([&](uintptr_t address, const Overlay::Cell& cell) {
            if (!cell.written || cell.value == host_byte(address) || (is_settled(address) && !cell.overtaken)) return;
            // Another thread may have changed a byte that the hardware has only written back.
            if (cell.value != cell.under || native.get(address).stored) note(address);
        });
        native.each([&](uintptr_t address, const NativeWrite& write) {
            if (write.stored && write.before != host_byte(address) && !hardware.get(address).written) note(address);
        });
        std::sort(differing_.begin(), differing_.end());
    }

    // By argument, then by address.
    std::optional<std::string> first_difference() const {
        for (auto [owner, address] : differing_) {
            if (hardware_cell(address).overtaken || same_nan(address) || same_dead_address(address)) continue;
            auto found = first_disagreement(scalars(owner, address), [&](uintptr_t at) { return hardware_byte(at); });
            if (!found) continue;
            if (!hardware_cell(address).written) return *found + "; the hardware did not write it";
            return native_.get(address).stored ? *found : *found + "; the native kernel did not write it";
        }
        return std::nullopt;
    }

    // Gives the program the hardware's NaNs, dead addresses and unset bits, and what others wrote last. Nothing else differs.
    void adopt_hardware() const {
        for (auto [owner, address] : differing_) {
            if (native_.get(address).stored) *reinterpret_cast<uint8_t*>(address) = hardware_byte(address);
        }
    }

private:
    Overlay::Cell hardware_cell(uintptr_t address) const { return arguments_.overlay().cells().get(address); }

    uint8_t hardware_byte(uintptr_t address) const {
        if (Overlay::Cell cell = hardware_cell(address); cell.written) return cell.value;
        NativeWrite write = native_.get(address);
        return write.stored ? write.before : host_byte(address);
    }

    void note(uintptr_t address) {
        Channel writer = hardware_cell(address).writer;
        size_t owner = writer != NO_CHANNEL ? arguments_.owner_on(writer, address)
                                            : arguments_.owner(address, [](size_t) { return true; });
        differing_.emplace_back(owner != UNKNOWN && plausible(owner, address) ? owner : UNKNOWN, address);
    }

    // Whether `address` can be taken for an element of the connection.
    bool plausible(size_t owner, uintptr_t address) const {
        const Connection& connection = model_.connections[owner];
        uintptr_t base = arguments_.base(owner);
        if (is_followed(connection)) {
            return address - base < (connection.bytes != UNKNOWN ? connection.bytes : NEAR_FOLLOWED);
        }
        return std::min(address - base, base - address) < NEAR;
    }

    std::optional<Scalar> stored_float(uintptr_t address) const {
        NativeWrite write = native_.get(address);
        if (!is_float(write.stored)) return std::nullopt;
        uintptr_t start = address - write.position;
        return Scalar{"*(" + hex(start) + ")", Type::FLOAT, start, 0, uint32_t(write.stored * 8)};
    }

    // Goes by what was stored, which also covers unions, casts and followed pointers.
    bool same_nan(uintptr_t address) const {
        std::optional<Scalar> scalar = stored_float(address);
        return scalar && !first_disagreement({*scalar}, [&](uintptr_t at) { return hardware_byte(at); });
    }

    // Goes by the word around `address`, since a place that a followed pointer leads to has no known type.
    bool same_dead_address(uintptr_t address) const {
        Scalar word{"", Type::POINTER, address - address % sizeof(void*), 0, 8 * sizeof(void*)};
        return Value(word, [&](uintptr_t at) { return hardware_byte(at); }).dangles_like(Value(word, host_byte));
    }

    bool is_followed(const Connection& connection) const {
        return connection.bus != UNKNOWN && model_.buses[connection.bus].follows_pointers;
    }

    // Outside a known extent the type is a guess.
    bool is_guessed(size_t owner, uintptr_t address) const {
        const Connection& connection = model_.connections[owner];
        size_t extent = std::min(connection.bytes, Arguments::hardware_bytes(connection));
        return address - arguments_.base(owner) >= (extent == UNKNOWN ? connection.type->size : extent);
    }

    std::vector<Scalar> scalars(size_t owner, uintptr_t address) const {
        Scalar untyped = stored_float(address).value_or(Scalar{"*(" + hex(address) + ")", Type::OPAQUE, address, 0, 8});
        if (owner == UNKNOWN) return {untyped};
        const Connection& connection = model_.connections[owner];
        std::vector<Scalar> found = scalars_at(connection, arguments_.base(owner), address);
        for (const Scalar& scalar : found) {
            if (!arguments_.overlay().readable(scalar.address, (scalar.first_bit + scalar.bits + 7) / 8)) return {untyped};
        }
        // What the kernel stores a scalar in is no padding.
        if (found.empty() && is_guessed(owner, address) && native_.get(address).stored >= SCALAR) return {untyped};
        return found;
    }

    // How far from a pointer of unknown extent its elements are looked for; less if the kernel also goes elsewhere.
    static constexpr uintptr_t NEAR = uintptr_t(1) << 30, NEAR_FOLLOWED = uintptr_t(1) << 20;

    const Model& model_;
    Arguments& arguments_;
    const ByteMap<NativeWrite>& native_;
    // Each byte that differs, with the connection it belongs to or UNKNOWN.
    std::vector<std::pair<size_t, uintptr_t>> differing_;
};

}  // namespace rhls

#endif
