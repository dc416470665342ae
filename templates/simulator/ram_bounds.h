// Finds where the native kernel leaves an array that the hardware has in a RAM.
//
// The hardware computes only the low bits of an index, so it cannot tell of one that is far past the end.
#ifndef RHLS_SIM_RAM_BOUNDS_H
#define RHLS_SIM_RAM_BOUNDS_H

#include <map>

#include "arguments.h"

namespace rhls {

class RamBounds {
public:
    explicit RamBounds(const Model& model) : model_(model) {
        for (const Connection& connection : model.connections) has_rams_ |= connection.hardware == Connection::RAM;
    }

    // A variable that the kernel names may lie next to a RAM, and have no port because its accesses change nothing.
    void add_variable(uintptr_t address, size_t bytes) {
        if (bytes > 0) variable_ends_[address + bytes] = address;
    }

    void begin() { read_ = write_ = std::nullopt; }

    // Whether `note` may have something to say about `address`. This is the quick part of it.
    bool is_outside(const Arguments& arguments, uintptr_t address) const {
        if (!has_rams_) return false;
        for (size_t index = 0; index < model_.connections.size; index++) {
            if (distance(arguments, index, address) == 0) return false;
        }
        return true;
    }

    // The native kernel accesses `address`, which is none of its own variables.
    void note(Arguments& arguments, uintptr_t address, bool writes) {
        std::optional<Stray>& first = writes ? write_ : read_;
        if (first || !is_outside(arguments, address) || is_in_variable(address)) return;
        Overlay::Cell cell = arguments.overlay().cells().get(address);
        if (cell.written || cell.readers[0] != NO_CHANNEL) return;
        size_t nearest = 0;
        for (size_t index = 1; index < model_.connections.size; index++) {
            if (distance(arguments, index, address) < distance(arguments, nearest, address)) nearest = index;
        }
        if (model_.connections[nearest].hardware == Connection::RAM && distance(arguments, nearest, address) < FARTHEST) {
            first = Stray{nearest, address, writes};
        }
    }

    // A write that is sure to be past a RAM, since no memory port could have reached it.
    std::optional<std::string> fault(const Arguments& arguments) const {
        if (!write_ || model_.buses.size > 0) return std::nullopt;
        return arguments.describe(*write_);
    }

    // Lines that may explain a mismatch, beyond what the hardware has told.
    std::string notes(const Arguments& arguments) const {
        std::string notes;
        for (const std::optional<Stray>& stray : {read_, write_}) {
            if (!stray) continue;
            auto is_same = [&](const Stray& told) { return told.connection == stray->connection && told.address == stray->address; };
            if (std::none_of(arguments.strays().begin(), arguments.strays().end(), is_same)) {
                notes += "\n" + arguments.describe(*stray);
            }
        }
        return notes;
    }

private:
    bool is_in_variable(uintptr_t address) const {
        auto next = variable_ends_.upper_bound(address);
        return next != variable_ends_.end() && next->second <= address;
    }

    // How far `address` is from what the connection is known to hold.
    uintptr_t distance(const Arguments& arguments, size_t index, uintptr_t address) const {
        const Connection& connection = model_.connections[index];
        size_t bytes = std::min(arguments.regions()[index].bytes, Arguments::hardware_bytes(connection));
        uintptr_t start = arguments.base(index), end = start + (bytes == UNKNOWN ? 1 : bytes);
        // An array's neighbour is often a value, whose place the kernel does not know.
        bool is_value = connection.shape == Connection::VALUE || connection.hardware == Connection::STREAM;
        if (address >= start && address < end) return 0;
        if (is_value) return UINTPTR_MAX;
        return address < start ? start - address : address - end + 1;
    }

    static constexpr uintptr_t FARTHEST = uintptr_t(1) << 24;

    const Model& model_;
    bool has_rams_ = false;
    // From the end of each variable to its start.
    std::map<uintptr_t, uintptr_t> variable_ends_;
    std::optional<Stray> read_, write_;
};

}  // namespace rhls

#endif
