// The far side of RAM ports.
#ifndef RHLS_SIM_RAM_H
#define RHLS_SIM_RAM_H

#include <cinttypes>
#include <cstdio>

#include "ports.h"

namespace rhls {

// A synchronous RAM with any number of ports. It has just its declared depth.
class Ram {
public:
    Ram(Bench& bench, size_t index) : bench_(bench), index_(index), connection_(bench.model.connections[index]) {
        const std::vector<Pin>& pins = bench.pins;
        for (const RamPins& port : connection_.ports) {
            std::vector<uint8_t> word(connection_.word_bytes * port.lanes);
            ports_.push_back({port, pins[port.address], pins[port.enable], pins[port.write_enable], pins[port.write_data],
                              pins[port.read_data], word, std::vector<bool>(word.size())});
            if (port.latency > 1) ports_.back().stages.resize(port.latency);
        }
    }

    bool writing() const {
        return std::any_of(ports_.begin(), ports_.end(), [](const Port& port) { return port.writing(); });
    }

    // Just before the clock rises.
    void sample() {
        for (Port& port : ports_) {
            port.request = !port.enable.high() ? NONE : port.writing() ? WRITE : READ;
            if (port.request == NONE) continue;
            uint64_t address = port.address.number();
            if (address & ((uint64_t(1) << port.layout.address_shift) - 1)) {
                throw Failure{RHLS_PROTOCOL, "a port of " + ticked(connection_.name) + " has the address " + hex(address) +
                                                 ", which is not that of a word"};
            }
            port.addressed = port.meant = port.word_at(address >> port.layout.address_shift);
            if (port.request == WRITE) take_write(port);
        }
    }

    // Just after. `overruns` are the probes of this cycle that tell of an index too large for an address port.
    void drive(const std::vector<std::string>& overruns = {}) {
        for (const std::string& overrun : overruns) note_overrun(overrun);
        for (Port& port : ports_) {
            if (port.request == WRITE) write(port);
            bool has_word = port.request == READ && port.read_data.present() && read(port);
            if (port.layout.latency > 1) {
                advance(port, has_word);
            } else if (has_word) {
                port.read_data.drive(port.word.data(), port.word.size());
            } else if (port.request != NONE) {
                port.read_data.scramble(bench_.noise);
            }
        }
    }

private:
    enum Request { NONE, READ, WRITE };

    struct Port {
        RamPins layout;
        Pin address, enable, write_enable, write_data, read_data;
        std::vector<uint8_t> word;
        // For each byte of the word, whether it is written.
        std::vector<bool> is_written;
        // The words on their way out, the oldest last. One that is undefined is empty.
        std::vector<std::vector<uint8_t>> stages = {};
        Request request = NONE;
        // Places in the whole array. They differ if the address has wrapped around.
        uint64_t addressed = 0, meant = 0;

        uint64_t word_at(uint64_t index) const {
            if (layout.banks == 1) return index;
            return (index / layout.run * layout.banks + layout.bank) * layout.run + index % layout.run;
        }

        bool writing() const {
            const uint8_t* bits = write_enable.bytes();
            return enable.high() && std::any_of(bits, bits + write_enable.size(), [](uint8_t byte) { return byte; });
        }
    };

    const rhls_region& region() const { return bench_.arguments.regions()[index_]; }
    uintptr_t address_of(uint64_t word) const { return bench_.arguments.base(index_) + word * connection_.word_bytes; }

    void take_write(Port& port) {
        port.write_data.read(port.word.data(), port.word.size(), *connection_.type);
        bool is_whole = port.write_enable.width() == 1;
        for (size_t byte = 0; byte < port.word.size(); byte++) port.is_written[byte] = is_whole || port.write_enable.bit(byte);
    }

    // `generate/memory/rams.rs` in `rhls-compiler` has the format.
    [[gnu::noinline]] void note_overrun(const std::string& line) {
        size_t number;
        uint64_t index;
        char access;
        int name = 0;
        if (std::sscanf(line.c_str(), "overrun %c of %" SCNu64 " at port %zu of %n", &access, &index, &number, &name) != 3) return;
        if (line.substr(name) != connection_.name) return;
        if (number < ports_.size()) {
            ports_[number].meant = ports_[number].word_at(index);
        } else if (access == 'w') {
            // A buffer on the control bus has its ports inside the module.
            refuse_write(address_of(connection_.depth));
        } else {
            bench_.arguments.leave({index_, address_of(connection_.depth), false});
        }
    }

    [[noreturn]] void refuse_write(uintptr_t address) const {
        throw Failure{RHLS_OUT_OF_BOUNDS, bench_.arguments.describe({index_, address, true})};
    }

    // Whether another port writes the word that `port` is after.
    bool meets_write(const Port& port) const {
        for (const Port& other : ports_) {
            if (&other != &port && other.request == WRITE && other.meant == port.meant) return true;
        }
        return false;
    }

    [[noreturn]] void collide(const Port& port) const {
        throw Failure{RHLS_PROTOCOL, "two ports of " + ticked(connection_.name) + " met at word " +
                                         std::to_string(port.meant) + " in one cycle, and one of them wrote"};
    }

    // How many of `count` bytes exist. The array may end in the middle of its last word.
    size_t present(uint64_t word, size_t first, size_t count) const {
        size_t offset = word * connection_.word_bytes + first, bytes = region().bytes;
        return word < connection_.depth && offset < bytes ? std::min(count, bytes - offset) : 0;
    }

    // False if the word is undefined.
    bool read(Port& port) {
        if (meets_write(port)) {
            // A port of a longer latency also reads just to move its words on.
            if (port.layout.latency > 1) return false;
            collide(port);
        }
        size_t size = connection_.word_bytes;
        // Most accesses are reads that nothing can go wrong with.
        if (port.layout.lanes == 1 && bench_.arguments.is_direct() && present(port.meant, 0, size) == size) {
            copy(port.word.data(), reinterpret_cast<const void*>(address_of(port.meant)), size);
            return true;
        }
        for (uint32_t lane = 0; lane < port.layout.lanes; lane++) read_lane(port, lane);
        return true;
    }

    [[gnu::noinline]] void read_lane(Port& port, uint32_t lane) {
        Arguments& arguments = bench_.arguments;
        uint64_t word = port.meant + lane * port.layout.run;
        size_t size = connection_.word_bytes, count = present(word, 0, size);
        uint8_t* bytes = &port.word[lane * size];
        if (count > 0 && arguments.read(arguments.connection_channel(index_), address_of(word), bytes, count)) {
            return bench_.noise.fill(bytes + count, size - count);
        }
        // The last words of a reshaped array may have lanes to spare.
        if (count > 0 || lane == 0) arguments.leave({index_, address_of(word), false});
        // A real RAM gives the word that the address has wrapped around to, if it has one.
        uint64_t wrapped = port.addressed + lane * port.layout.run;
        if (present(wrapped, 0, size) < size || !arguments.read(NO_CHANNEL, address_of(wrapped), bytes, size)) {
            bench_.noise.fill(bytes, size);
        }
        // It must not be right by luck, or a kernel that uses it would pass.
        std::vector<uint8_t> native(size);
        if (arguments.overlay().read(NO_CHANNEL, address_of(word), native.data(), size) &&
            std::equal(native.begin(), native.end(), bytes)) {
            for (size_t byte = 0; byte < size; byte++) bytes[byte] = ~bytes[byte];
        }
    }

    void write(const Port& port) {
        for (size_t first = 0, end; first < port.word.size(); first = end) {
            size_t lane = first / connection_.word_bytes, lane_end = (lane + 1) * connection_.word_bytes;
            for (end = first + 1; end < lane_end && port.is_written[end] == port.is_written[first];) end++;
            if (!port.is_written[first]) continue;
            write_bytes(port.meant + lane * port.layout.run, first % connection_.word_bytes, &port.word[first], end - first);
        }
        if (meets_write(port)) collide(port);
    }

    void write_bytes(uint64_t word, size_t first, const uint8_t* bytes, size_t count) {
        Arguments& arguments = bench_.arguments;
        uintptr_t address = address_of(word) + first;
        if (word >= connection_.depth) refuse_write(address);
        bool inside = present(word, first, count) == count && region().writable;
        if (!inside || !arguments.write(arguments.connection_channel(index_), address, bytes, count)) {
            arguments.leave({index_, address, true});
        }
    }

    // Some RAMs move their words on in every cycle, and others only while they are enabled. This gives what both do.
    void advance(Port& port, bool has_word) {
        std::vector<std::vector<uint8_t>>& stages = port.stages;
        std::rotate(stages.begin(), stages.end() - 1, stages.end());
        stages.front().clear();
        if (has_word) stages.front() = port.word;
        if (port.request == NONE) {
            for (std::vector<uint8_t>& stage : stages) stage.clear();
        }
        if (stages.back().empty()) return port.read_data.scramble(bench_.noise);
        port.read_data.drive(stages.back().data(), stages.back().size());
    }

    Bench& bench_;
    size_t index_;
    const Connection& connection_;
    std::vector<Port> ports_;
};

}  // namespace rhls

#endif
