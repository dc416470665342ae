// Names a byte of memory as the source would: `points[3].x`.
#ifndef RHLS_SIM_DESCRIBE_H
#define RHLS_SIM_DESCRIBE_H

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include "model.h"

namespace rhls {

inline std::string hex(uint64_t value) {
    char text[19];
    std::snprintf(text, sizeof text, "0x%" PRIx64, value);
    return text;
}

inline std::string ticked(const std::string& name) { return "`" + name + "`"; }

// Rounds down, also before the start of the argument.
inline int64_t element_index(const Connection& connection, int64_t offset) {
    int64_t size = std::max<int64_t>(connection.type->size, 1);
    return offset / size - (offset % size < 0);
}

inline std::string element_name(const Connection& connection, int64_t offset) {
    int64_t index = element_index(connection, offset);
    if (connection.shape != Connection::MANY && index == 0) return connection.name;
    return std::string(connection.name) + "[" + std::to_string(index) + "]";
}

// A value with no parts. For `Type::OPAQUE` it is one byte.
struct Scalar {
    std::string name;
    Type::Kind kind;
    uintptr_t address;
    // From the low end of the byte at `address`.
    uint32_t first_bit, bits;
};

inline void find_in_union(const Type& type, uintptr_t start, Scalar byte, std::vector<Scalar>& found);

// Finds the scalars with a bit in `byte`, within the `type` at `start`: none in padding, several among bit-fields.
inline void find_scalars(const Type& type, uintptr_t start, const std::string& name, uintptr_t byte,
                         std::vector<Scalar>& found) {
    uint64_t offset = byte - start;
    if (type.kind == Type::ARRAY) {
        if (type.element->size == 0) return;
        uint64_t index = offset / type.element->size;
        find_scalars(*type.element, start + index * type.element->size, name + "[" + std::to_string(index) + "]", byte,
                     found);
    } else if (type.kind == Type::STRUCT) {
        for (const Field& field : type.fields) {
            // A flexible array member has all that follows it.
            bool flexible = field.type->kind == Type::ARRAY && field.type->size == 0;
            uint64_t bits = field.bit_field ? field.bit_field : field.type->size * 8;
            if (field.bit_offset >= offset * 8 + 8 || (!flexible && field.bit_offset + bits <= offset * 8)) continue;
            std::string path = *field.name ? name + "." + field.name : name;
            uintptr_t at = start + field.bit_offset / 8;
            if (field.bit_field) {
                found.push_back({path, field.type->kind, at, uint32_t(field.bit_offset % 8), field.bit_field});
            } else {
                find_scalars(*field.type, at, path, byte, found);
            }
        }
    } else if (type.kind == Type::OPAQUE) {
        Scalar scalar{type.size > 1 ? name + "+" + std::to_string(offset) : name, type.kind, byte, 0, 8};
        if (type.fields.size > 0) return find_in_union(type, start, scalar, found);
        found.push_back(scalar);
    } else if (offset * 8 < type.bits) {
        found.push_back({name, type.kind, start, 0, type.bits});
    }
}

// Narrows `byte` to the bits that the union's members have, and adds it if there are any.
inline void find_in_union(const Type& type, uintptr_t start, Scalar byte, std::vector<Scalar>& found) {
    int64_t low = 8, high = 0;
    for (const Field& member : type.fields) {
        std::vector<Scalar> parts;
        find_scalars({Type::STRUCT, type.size, 0, nullptr, {&member, 1}}, start, "", byte.address, parts);
        for (const Scalar& part : parts) {
            int64_t first = int64_t(part.address - byte.address) * 8 + part.first_bit;
            low = std::min(low, std::max<int64_t>(first, 0));
            high = std::max(high, std::min<int64_t>(first + part.bits, 8));
        }
    }
    byte.first_bit = low;
    byte.bits = high - low;
    if (low < high) found.push_back(byte);
}

// Finds the scalars with a bit in `byte`, within the argument or global at `base`.
inline std::vector<Scalar> scalars_at(const Connection& connection, uintptr_t base, uintptr_t byte) {
    const Type& type = *connection.type;
    int64_t offset = byte - base;
    bool flexible = type.kind == Type::STRUCT && type.fields.size > 0 && type.fields.end()[-1].type->kind == Type::ARRAY &&
                    type.fields.end()[-1].type->size == 0;
    if (flexible && offset > 0) offset = 0;
    std::vector<Scalar> found;
    uintptr_t start = base + element_index(connection, offset) * std::max<size_t>(type.size, 1);
    find_scalars(type, start, element_name(connection, offset), byte, found);
    return found;
}

}  // namespace rhls

#endif
