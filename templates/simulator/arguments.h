// The memory of one call, and the rules for reaching it.
#ifndef RHLS_SIM_ARGUMENTS_H
#define RHLS_SIM_ARGUMENTS_H

#include <optional>

#include "describe.h"
#include "trace.h"

namespace rhls {

// Thrown to end a call.
struct Failure {
    rhls_status status;
    std::string message;
};

// How far the extents of a call can be believed.
enum class Extents {
    // They come from Rust's types. Leaving them ends the call.
    EXACT,
    // They come from C's declarations, which promise nothing. Leaving them is recorded, for the caller to judge by
    // what the native kernel does, and no write reaches host memory.
    DECLARED,
};

// An access outside an argument.
struct Stray {
    // An index into `Model::connections`, or UNKNOWN.
    size_t connection;
    uintptr_t address;
    bool write;
};

struct Overlap {
    std::string message;
    // False if it may be no more than a read that ran off one array into the next.
    bool certain;
};

// Whether the argument is a stream. A volatile value under a handshake has the same ports, but lies in memory.
inline bool is_queue(const Connection& connection) { return connection.hardware == Connection::STREAM && !connection.is_volatile; }

class Arguments {
public:
    explicit Arguments(const Model& model) : model_(model), is_volatile_(1) {
        for (const Connection& connection : model.connections) is_volatile_.push_back(connection.is_volatile);
        for (const BusPins& bus : model.buses) is_volatile_.push_back(bus.is_volatile);
        if (std::count(is_volatile_.begin(), is_volatile_.end(), true) > 0) overlay_.expect_changes();
    }

    void begin(const rhls_call& call, Extents extents) {
        regions_ = {call.regions, call.region_count};
        extents_ = extents;
        strays_.clear();
        direct_ = extents == Extents::EXACT && bounded_and_apart();
        if (direct_) return;
        overlay_.clear();
        trace_.clear();
    }

    void end() {
        if (!direct_) overlay_.notice_changes();
        if (extents_ == Extents::EXACT && !direct_) overlay_.commit();
    }

    bool is_direct() const { return direct_; }
    Extents extents() const { return extents_; }
    const List<rhls_region>& regions() const { return regions_; }
    uintptr_t base(size_t region) const { return reinterpret_cast<uintptr_t>(regions_[region].address); }
    Overlay& overlay() { return overlay_; }
    // Only a call that is not direct has one.
    Trace& trace() { return trace_; }
    const std::vector<Stray>& strays() const { return strays_; }

    Channel connection_channel(size_t connection) const { return Channel(1 + connection); }
    Channel bus_channel(size_t bus) const { return Channel(1 + model_.connections.size + bus); }

    bool contains(size_t index, uintptr_t address, size_t count, bool write) const {
        const rhls_region& region = regions_[index];
        if (write && !region.writable) return false;
        // A pointer of unknown extent may also be indexed backwards.
        if (region.bytes == UNKNOWN) return true;
        uintptr_t offset = address - base(index);
        return offset <= region.bytes && count <= region.bytes - offset;
    }

    // The bounds must have been checked. False if the memory is not mapped.
    bool read(Channel channel, uintptr_t address, uint8_t* to, size_t count) {
        if (direct_) {
            copy(to, reinterpret_cast<const void*>(address), count);
            return true;
        }
        if (!overlay_.read(channel, address, to, count)) return false;
        record(channel, address, to, count, false);
        return true;
    }

    bool write(Channel channel, uintptr_t address, const uint8_t* from, size_t count) {
        if (direct_) {
            copy(reinterpret_cast<void*>(address), from, count);
            return true;
        }
        if (!overlay_.write(channel, address, from, count)) return false;
        record(channel, address, from, count, true);
        return true;
    }

    // The hardware has taken `bytes`, which were read for it through NO_CHANNEL. Memory may have changed since.
    void note_taken(Channel channel, uintptr_t address, const std::vector<uint8_t>& bytes) {
        if (direct_) return;
        std::vector<uint8_t> now(bytes.size());
        overlay_.read(channel, address, now.data(), now.size());
        record(channel, address, bytes.data(), bytes.size(), false);
    }

    void apply(const rhls_change& change) {
        std::memcpy(change.address, change.value, change.bytes);
        for (size_t i = 0; !direct_ && i < change.bytes; i++) overlay_.overtake(reinterpret_cast<uintptr_t>(change.address) + i);
    }

    bool transfer(Channel channel, uintptr_t address, uint8_t* bytes, size_t count, bool writes) {
        return writes ? write(channel, address, bytes, count) : read(channel, address, bytes, count);
    }

    // Unlike a RAM port, a bus does reach what lies beside its arguments.
    void stray_on_bus(size_t bus, uintptr_t address, uint8_t& byte, bool writes) {
        leave({model_.buses[bus].follows_pointers ? UNKNOWN : owner_on(bus_channel(bus), address), address, writes});
        transfer(NO_CHANNEL, address, &byte, 1, writes);
    }

    // Returns only if the call may go on.
    void leave(const Stray& stray) {
        if (extents_ == Extents::EXACT || strays_.size() == MAX_STRAYS) throw Failure{RHLS_OUT_OF_BOUNDS, describe(stray)};
        auto same_read = [&](const Stray& known) { return !known.write && known.connection == stray.connection; };
        if (stray.write || std::none_of(strays_.begin(), strays_.end(), same_read)) strays_.push_back(stray);
    }

    std::string describe(const Stray& stray) const {
        std::string access = stray.write ? "the hardware wrote " : "the hardware read ";
        if (stray.connection == UNKNOWN) return access + "address " + hex(stray.address) + ", outside its arguments";
        const Connection& connection = model_.connections[stray.connection];
        const rhls_region& region = regions_[stray.connection];
        std::string name = ticked(connection.name);
        access += ticked(element_name(connection, stray.address - base(stray.connection)));
        if (region.address == nullptr) return access + ", but " + name + " is null";
        if (stray.write && !region.writable) return access + ", but " + name + " is read-only";
        size_t bytes = std::min(region.bytes, hardware_bytes(connection));
        if (bytes == UNKNOWN || stray.address - base(stray.connection) < bytes) {
            return access + ", at " + hex(stray.address) + ", where there is no memory";
        }
        size_t length = bytes / std::max<size_t>(connection.type->size, 1);
        access += ", outside " + name + ", which has " + std::to_string(length) + (length == 1 ? " element" : " elements");
        if (connection.hardware != Connection::RAM || bytes != hardware_bytes(connection)) return access;
        return access + "; its RAM has just that depth, so correct the index or declare the extent that the kernel uses";
    }

    // The connection that `address` most likely belongs to, among those that `eligible` accepts; or UNKNOWN.
    template <class Eligible>
    size_t owner(uintptr_t address, Eligible eligible) const {
        size_t best = UNKNOWN;
        auto distance = [&](size_t index) {
            // Those that start above the address wrap around, and come last.
            uintptr_t offset = address - base(index);
            size_t bytes = std::min(regions_[index].bytes, hardware_bytes(model_.connections[index]));
            bool above = address < base(index);
            return std::make_pair(above ? 2 : offset >= bytes, above ? -offset : offset);
        };
        for (size_t index = 0; index < model_.connections.size; index++) {
            const Connection& connection = model_.connections[index];
            if (connection.shape == Connection::VALUE || is_queue(connection) || !eligible(index)) continue;
            if (best == UNKNOWN || distance(index) < distance(best)) best = index;
        }
        return best;
    }

    size_t owner_on(Channel channel, uintptr_t address) const {
        if (channel <= model_.connections.size) return channel - 1;
        size_t bus = channel - bus_channel(0);
        return owner(address, [&](size_t index) { return model_.connections[index].bus == bus; });
    }

    // The most serious overlap that the hardware is not built for: that of a RAM, of wires, or of a `restrict` pointer.
    std::optional<Overlap> overlap() const {
        std::optional<Overlap> worst;
        if (direct_) return worst;
        for (const Conflict& conflict : overlay_.conflicts()) {
            size_t writer = owner_on(conflict.writer, conflict.address), other = owner_on(conflict.other, conflict.address);
            bool named = writer != UNKNOWN && other != UNKNOWN;
            if (named && model_.connections[writer].may_alias && model_.connections[other].may_alias) continue;
            if (expects_overlap(conflict.writer, conflict.address) && expects_overlap(conflict.other, conflict.address)) continue;
            bool ran_off = extents_ == Extents::DECLARED && named && !conflict.both_wrote &&
                           (base(other) < base(writer) || conflict.address < base(other));
            if (worst && (worst->certain || ran_off)) continue;
            worst = {"arguments overlap: the hardware wrote " + place(conflict.writer, conflict.address) + " and " +
                         (conflict.both_wrote ? "also " : "read ") + place(conflict.other, conflict.address) +
                         ", which is the same memory; pass separate buffers, or mark both as `may_alias`",
                     !ran_off};
        }
        return worst;
    }

    // How much of the connection its ports can reach.
    static size_t hardware_bytes(const Connection& connection) {
        if (connection.hardware == Connection::WIRES) return connection.type->size;
        return connection.hardware == Connection::RAM ? connection.depth * connection.word_bytes : UNKNOWN;
    }

    // Names what the hardware has reached through `channel`.
    std::string place(Channel channel, uintptr_t address) const {
        size_t index = owner_on(channel, address);
        if (index == UNKNOWN) return "address " + hex(address);
        const Connection& connection = model_.connections[index];
        // It need not be an element, if the kernel has loaded the address.
        bool follows = connection.bus != UNKNOWN && model_.buses[connection.bus].follows_pointers;
        if (follows && !surely_holds(index, address)) {
            return "address " + hex(address) + " through the memory port of " + ticked(connection.name);
        }
        return ticked(element_name(connection, address - base(index)));
    }

    // Whether `address` is within the declared extent of a connection, or else within its first element.
    bool surely_holds(size_t index, uintptr_t address) const {
        const Connection& connection = model_.connections[index];
        return address - base(index) < (connection.bytes != UNKNOWN ? connection.bytes : connection.type->size);
    }

private:
    // Whether the hardware takes care of it when other ports reach what `channel` reaches at `address`.
    bool expects_overlap(Channel channel, uintptr_t address) const {
        if (channel < bus_channel(0)) return false;
        size_t index = owner_on(channel, address);
        if (index == UNKNOWN || !model_.connections[index].is_restrict) return true;
        // A pointer that the kernel has loaded makes no promise.
        return model_.buses[channel - bus_channel(0)].follows_pointers && !surely_holds(index, address);
    }

    void record(Channel channel, uintptr_t address, const uint8_t* bytes, size_t count, bool writes) {
        if (is_volatile_[channel]) {
            trace_.add(channel, address, bytes, count, writes);
        } else if (channel != NO_CHANNEL) {
            trace_.note_progress();
        }
    }

    bool bounded_and_apart() const {
        for (size_t a = 0; a < regions_.size; a++) {
            if (regions_[a].bytes == UNKNOWN) return false;
            for (size_t b = 0; b < a; b++) {
                bool meet = base(a) < base(b) + regions_[b].bytes && base(b) < base(a) + regions_[a].bytes;
                if (meet && (regions_[a].writable || regions_[b].writable)) return false;
            }
        }
        return true;
    }

    // Bounds the record of hardware that has run wild.
    static constexpr size_t MAX_STRAYS = 1 << 20;

    const Model& model_;
    List<rhls_region> regions_ = {};
    Extents extents_ = Extents::EXACT;
    // Whether accesses go straight to host memory, because none can fault or conflict.
    bool direct_ = true;
    Overlay overlay_;
    // By channel.
    std::vector<bool> is_volatile_;
    Trace trace_;
    std::vector<Stray> strays_;
};

}  // namespace rhls

#endif
