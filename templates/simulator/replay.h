// Gives the native kernel's volatile reads the values that the hardware read, and checks both sides' volatile accesses.
//
// The hardware runs first, while other threads may change memory. With the same values read, the native kernel must make
// the same accesses in the same order, however long the hardware has waited.
//
// A port does not say which accesses are volatile, and its words may be wider or narrower than the source's. So each
// native access claims the next ones on its port that cover its bytes. A byte that the native kernel also reaches in a
// plain way is exempt, since the compiler may add and remove such accesses.
#ifndef RHLS_SIM_REPLAY_H
#define RHLS_SIM_REPLAY_H

#include "compare.h"

namespace rhls {

class Replay {
public:
    // The hardware's call has taken `cycles`.
    Replay(const Model& model, Arguments& arguments, uint64_t cycles)
        : model_(model), arguments_(arguments), trace_(arguments.trace()), most_unmatched_(1000 + 16 * cycles) {
        for (const std::vector<Trace::Access>& accesses : trace_.by_channel()) ports_.push_back({std::vector<bool>(accesses.size())});
    }

    void note_plain(uintptr_t address, size_t count) {
        for (size_t i = 0; i < count; i++) bytes_[address + i].is_plain = true;
    }

    // `value` comes with what host memory holds.
    void load(uintptr_t address, std::vector<uint8_t>& value) { claim(address, value, false); }

    // The native kernel is about to store the `count` bytes at `from`.
    void store(uintptr_t address, const uint8_t* from, size_t count, Stored stored) {
        std::vector<uint8_t> hardware(count);
        if (!claim(address, hardware, true)) return;
        uintptr_t start = reinterpret_cast<uintptr_t>(from);
        bool is_number = stored == count && is_float(stored);
        Scalar whole{"", is_number ? Type::FLOAT : count == sizeof(void*) ? Type::POINTER : Type::OPAQUE, start, 0, uint32_t(8 * count)};
        if (first_disagreement({whole}, [&](uintptr_t at) { return hardware[at - start]; })) {
            add_fault({Fault::VALUE, address, true, hardware, {from, from + count}});
        }
    }

    // Whether the native kernel keeps reading where the hardware did not. It may never end.
    bool is_lost() const { return unmatched_ > most_unmatched_; }

    // Whether each write of this byte has been compared. Another thread may then change it without causing a mismatch.
    bool covers_writes(uintptr_t address) const {
        bool is_traced = trace_.is_complete() && trace_.cell(address).channel != NO_CHANNEL;
        return is_traced && bytes_.get(address).writes > 0 && !is_exempt(address) && !hides_writes(trace_.cell(address).channel);
    }

    std::optional<std::string> first_difference() const {
        for (const Fault& fault : faults_) {
            if (!is_exempt(fault.address)) return describe(fault);
        }
        for (size_t channel = 0; channel < ports_.size(); channel++) {
            const std::vector<Trace::Access>& accesses = trace_.by_channel()[channel];
            for (size_t index = 0; index < accesses.size() && !ports_[channel].is_lost; index++) {
                // An adapter may read ahead.
                bool is_spare = model_.shell && !accesses[index].writes && index >= ports_[channel].next;
                is_spare |= accesses[index].writes && hides_writes(channel);
                if (ports_[channel].is_claimed[index] || is_spare) continue;
                if (auto byte = volatile_byte(accesses[index])) return describe({Fault::COUNT, *byte, accesses[index].writes});
            }
        }
        return std::nullopt;
    }

private:
    struct Port {
        // For each of its accesses.
        std::vector<bool> is_claimed;
        size_t next = 0;
        // Whether a native access has found none.
        bool is_lost = false;
    };

    // What the native kernel has done to a byte.
    struct Byte {
        uint32_t reads, writes;
        bool is_plain;
        // Whether a fault at this byte is known.
        bool is_blamed;
    };

    struct Fault {
        enum Kind { COUNT, ORDER, VALUE } kind;
        uintptr_t address;
        bool writes;
        std::vector<uint8_t> hardware = {}, native = {};
        // Of the native accesses of this kind at `address`, counted from 1.
        uint32_t number = 0;
    };

    // Overwrites `value` with the bytes of the hardware's matching accesses, and says whether there are any.
    bool claim(uintptr_t address, std::vector<uint8_t>& value, bool writes) {
        for (size_t i = 0; i < value.size(); i++) (writes ? bytes_[address + i].writes : bytes_[address + i].reads)++;
        Channel channel = trace_.cell(address).channel;
        if (!trace_.is_complete() || trace_.cell(address).is_shared) return false;
        if (writes && hides_writes(channel)) return false;
        // The accesses of a buffer on the control bus cannot be seen from outside.
        if (channel == NO_CHANNEL && (model_.shell || owner(address) == UNKNOWN)) return false;
        if (channel == NO_CHANNEL || !claim_on(channel, address, value, writes)) {
            add_fault({Fault::COUNT, address, writes});
            unmatched_ += !writes && !is_exempt(address);
            return false;
        }
        return true;
    }

    // Whether `channel` is a register or a buffer on the control bus, of which only the last write is seen.
    bool hides_writes(Channel channel) const {
        if (channel == NO_CHANNEL || channel > model_.connections.size) return false;
        const Connection& connection = model_.connections[channel - 1];
        if (connection.hardware == Connection::RAM) return connection.ports.size == 0;
        return connection.hardware == Connection::WIRES && !connection.wires.output;
    }

    bool claim_on(Channel channel, uintptr_t address, std::vector<uint8_t>& value, bool writes) {
        Port& port = ports_[channel];
        const std::vector<Trace::Access>& accesses = trace_.by_channel()[channel];
        size_t first = port.next;
        uint64_t cycle = 0;
        for (size_t i = 0; i < value.size() && !port.is_lost; i++) {
            size_t index = first;
            while (index < accesses.size() && !(accesses[index].writes == writes && accesses[index].covers(address + i))) index++;
            port.is_lost = index == accesses.size();
            if (port.is_lost) break;
            value[i] = trace_.byte(accesses[index], address + i);
            port.is_claimed[index] = true;
            port.next = std::max(port.next, index + 1);
            cycle = std::max(cycle, accesses[index].cycle);
        }
        if (port.is_lost) return false;
        // Adapters delay each port in their own way, and each stage has an order of its own.
        if (cycle < last_cycle_ && !model_.shell && !model_.has_stages) add_fault({Fault::ORDER, address, writes});
        last_cycle_ = cycle;
        return true;
    }

    void add_fault(Fault fault) {
        Byte& byte = bytes_[fault.address];
        fault.number = fault.writes ? byte.writes : byte.reads;
        if (!std::exchange(byte.is_blamed, true)) faults_.push_back(fault);
    }

    bool is_exempt(uintptr_t address) const { return bytes_.get(address).is_plain || trace_.cell(address).is_shared; }

    // A byte of `access` that the native kernel has reached as a volatile one, unless any is exempt.
    std::optional<uintptr_t> volatile_byte(const Trace::Access& access) const {
        std::optional<uintptr_t> found;
        for (uintptr_t address = access.address; access.covers(address); address++) {
            if (is_exempt(address) || !trace_.is_complete()) return std::nullopt;
            Byte byte = bytes_.get(address);
            if (!found && byte.reads + byte.writes > 0) found = address;
        }
        return found;
    }

    size_t owner(uintptr_t address) const {
        return arguments_.owner(address, [&](size_t index) { return arguments_.surely_holds(index, address); });
    }

    std::string describe(const Fault& fault) const {
        Channel channel = trace_.cell(fault.address).channel;
        std::string name = arguments_.place(channel ? channel : arguments_.connection_channel(owner(fault.address)), fault.address);
        std::string access = std::string(fault.writes ? "write " : "read ") + std::to_string(fault.number) + " of " + name;
        if (fault.kind == Fault::VALUE) {
            return "volatile " + access + " is " + text(fault.hardware) + " in hardware but " + text(fault.native) + " natively";
        }
        size_t hardware = 0, native = fault.writes ? bytes_.get(fault.address).writes : bytes_.get(fault.address).reads;
        for (size_t index = 0; channel && index < trace_.by_channel()[channel].size(); index++) {
            const Trace::Access& candidate = trace_.by_channel()[channel][index];
            hardware += candidate.writes == fault.writes && candidate.covers(fault.address);
        }
        if (fault.kind == Fault::ORDER) return "volatile " + access + " overtakes an earlier volatile access in hardware";
        if (hardware == native) return "the volatile accesses of " + name + " and its neighbours are in another order in hardware";
        return "the volatile " + name + (fault.writes ? " is written " : " is read ") + std::to_string(hardware) +
               (hardware == 1 ? " time" : " times") + " in hardware but " + (is_lost() ? "more than " : "") +
               std::to_string(native) + " natively";
    }

    static std::string text(const std::vector<uint8_t>& value) {
        Scalar whole{"", Type::OPAQUE, 0, 0, uint32_t(8 * value.size())};
        return Value(whole, [&](uintptr_t at) { return value[at]; }).text();
    }

    const Model& model_;
    Arguments& arguments_;
    const Trace& trace_;
    // By channel.
    std::vector<Port> ports_;
    ByteMap<Byte> bytes_;
    std::vector<Fault> faults_;
    uint64_t last_cycle_ = 0, unmatched_ = 0, most_unmatched_;
};

}  // namespace rhls

#endif
