// The memory behind a master, and what the models of all standard buses share.
#ifndef RHLS_SIM_BUS_MEMORY_H
#define RHLS_SIM_BUS_MEMORY_H

#include "ports.h"
#include "shell_model.h"

namespace rhls {

// The far side of some ports.
struct Agent {
    virtual ~Agent() = default;
    // Forgets what is under way, and drives the inputs of an idle bus.
    virtual void clear() = 0;
    // Just before the clock rises, and just after.
    virtual void sample() = 0;
    virtual void drive() = 0;
    virtual bool busy() const = 0;
};

// Carries out one access of the control bus at a time.
struct Commander : Agent {
    virtual void begin(uint32_t offset, bool write, uint32_t value) = 0;
    uint32_t answer = 0;
};

class BusPort {
protected:
    BusPort(Bench& bench, const StandardBus& bus) : bench_(bench), bus_(bus) {}

    const Pin& pin(size_t signal) const { return bench_.pins[bus_.pins[signal]]; }
    bool high(size_t signal) const { return pin(signal).high(); }
    void put(size_t signal, uint64_t value) const { pin(signal).drive(&value, sizeof value); }
    bool stalls() const { return bench_.options.stalls && bench_.stalls.below(4) == 0; }

    uint64_t latency() const {
        uint64_t usual = bench_.options.memory_latency;
        return stalls() ? 1 + bench_.stalls.below(usual + 16) : usual;
    }

    void require(bool holds, const char* rule) const {
        if (!holds) throw Failure{RHLS_PROTOCOL, ticked(bus_.name) + " broke a rule of its bus: " + rule};
    }

    // Checks that what is offered stays until it is taken. `offer` remembers it.
    void watch(std::string& offer, bool valid, bool taken, std::initializer_list<size_t> payload) const {
        if (offer.empty() && (!valid || taken)) return;
        std::string now;
        for (size_t signal : payload) now.append(pin(signal).bytes(), pin(signal).bytes() + pin(signal).size());
        require(offer.empty() || (valid && now == offer), "a transfer changed before it was taken");
        offer = taken ? "" : now;
    }

    Bench& bench_;
    const StandardBus& bus_;
};

// In a call, the arguments. For a driver, the buffers that it has lent; anything else gets an error response.
class BusMemory {
public:
    explicit BusMemory(Bench& bench) : bench_(bench) {}

    void lend(std::optional<List<rhls_region>> regions) { lent_ = regions; }

    // A read with no `strobes` may reach past the kernel's word, so only one of its bytes has to be in bounds.
    bool transfer(size_t bus, uintptr_t address, std::vector<uint8_t>& beat, const std::vector<bool>* strobes, bool write) {
        bool is_exact = strobes || beat.size() == bench_.model.buses[bus].word_bytes, any = false, all = true;
        Arguments& arguments = bench_.arguments;
        Channel channel = is_exact ? arguments.bus_channel(bus) : NO_CHANNEL;
        for (size_t at = 0; at < beat.size(); at++) {
            if (strobes && !(*strobes)[at]) continue;
            bool done = lent_ ? lent_byte(address + at, beat[at], write) : byte(bus, channel, address + at, beat[at], write);
            any |= done, all &= done;
            if (!done && strobes && !lent_) arguments.stray_on_bus(bus, address + at, beat[at], write);
        }
        if (lent_) return strobes ? all : any;
        for (size_t at = 0; !strobes && !any && at < beat.size(); at++) arguments.stray_on_bus(bus, address + at, beat[at], write);
        return true;
    }

    // The client that an access belongs to, on a bus that does not tell.
    size_t bus_of(const StandardBus& master, uintptr_t address) const {
        if (lent_) return master.first_bus;
        auto bus = [&](size_t connection) { return bench_.model.connections[connection].bus; };
        auto is_member = [&](size_t connection) { return bus(connection) - master.first_bus < master.clients; };
        for (size_t client = master.first_bus; client < master.first_bus + master.clients; client++) {
            if (bench_.model.buses[client].follows_pointers) return client;
        }
        return bus(bench_.arguments.owner(address, is_member));
    }

private:
    bool lent_byte(uintptr_t address, uint8_t& value, bool write) const {
        for (const rhls_region& region : *lent_) {
            if (address - reinterpret_cast<uintptr_t>(region.address) >= region.bytes || (write && !region.writable)) continue;
            uint8_t& byte = *reinterpret_cast<uint8_t*>(address);
            write ? byte = value : value = byte;
            return true;
        }
        return false;
    }

    bool byte(size_t bus, Channel channel, uintptr_t address, uint8_t& value, bool write) {
        Arguments& arguments = bench_.arguments;
        const Model& model = bench_.model;
        bool follows = model.buses[bus].follows_pointers, allowed = follows && arguments.extents() == Extents::DECLARED;
        for (size_t region = 0; !allowed && region < arguments.regions().size; region++) {
            bool is_member = region < model.connections.size && model.connections[region].bus == bus;
            allowed = (follows || is_member) && arguments.contains(region, address, 1, write);
        }
        return allowed && arguments.transfer(channel, address, &value, 1, write);
    }

    Bench& bench_;
    std::optional<List<rhls_region>> lent_;
};

inline std::vector<bool> bits_of(const Pin& pin) {
    std::vector<bool> bits(pin.width());
    for (size_t bit = 0; bit < bits.size(); bit++) bits[bit] = pin.bit(bit);
    return bits;
}

}  // namespace rhls

#endif
