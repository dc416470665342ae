// What all ports share, and the far side of wires and RAM ports.
#ifndef RHLS_SIM_PORTS_H
#define RHLS_SIM_PORTS_H

#include <utility>

#include "arguments.h"

namespace rhls {

// What all ports share.
struct Bench {
    const Model& model;
    const rhls_options& options;
    std::vector<Pin> pins;
    Arguments arguments;
    // Separate, so that the stalls of a seed do not depend on the widths of ports.
    Random noise, stalls;
};

// Calls `visit(first, count)` for each run of bytes that `enables` selects in one lane. One bit selects them all.
template <class Visit>
void each_run(const Pin& enables, size_t word_bytes, Visit visit, size_t lane = 0) {
    if (enables.width() == 1) {
        if (enables.high()) visit(0, word_bytes);
        return;
    }
    for (size_t first = 0, end; first < word_bytes; first = end + 1) {
        for (end = first; end < word_bytes && enables.bit(lane * word_bytes + end);) end++;
        if (end > first) visit(first, end - first);
    }
}

// One element on wires.
class Wires {
public:
    Wires(Bench& bench, size_t index)
        : bench_(bench), index_(index), connection_(bench.model.connections[index]),
          input_(bench.pins[connection_.wires.input]), output_(bench.pins[connection_.wires.output]),
          valid_(bench.pins[connection_.wires.output_valid]), value_(connection_.type->size) {}

    void start() {
        if (!input_.present()) return;
        Arguments& arguments = bench_.arguments;
        uintptr_t address = arguments.base(index_);
        if (connection_.shape == Connection::VALUE) return input_.drive(reinterpret_cast<void*>(address), value_.size());
        // The kernel may not use the value in this call, and then the pointer need not be valid.
        if (arguments.contains(index_, address, value_.size(), false) &&
            arguments.read(arguments.connection_channel(index_), address, value_.data(), value_.size())) {
            input_.drive(value_.data(), value_.size());
        } else {
            input_.scramble(bench_.noise);
        }
    }

    bool writing() const { return valid_.high(); }

    void sample() {
        if (!writing()) return;
        Arguments& arguments = bench_.arguments;
        uintptr_t address = arguments.base(index_);
        output_.read(value_.data(), value_.size(), *connection_.type);
        if (!arguments.contains(index_, address, value_.size(), true) ||
            !arguments.write(arguments.connection_channel(index_), address, value_.data(), value_.size())) {
            arguments.leave({index_, address, true});
        }
    }

private:
    Bench& bench_;
    size_t index_;
    const Connection& connection_;
    Pin input_, output_, valid_;
    std::vector<uint8_t> value_;
};

// A synchronous RAM with any number of ports.
class Ram {
public:
    Ram(Bench& bench, size_t index) : bench_(bench), index_(index), connection_(bench.model.connections[index]) {
        const std::vector<Pin>& pins = bench.pins;
        for (const RamPins& port : connection_.ports) {
            ports_.push_back({port, pins[port.address], pins[port.enable], pins[port.write_enable], pins[port.write_data],
                              pins[port.read_data], std::vector<uint8_t>(connection_.word_bytes * port.lanes)});
            is_plain_rom_ &= !pins[port.write_enable].present() && port.lanes == 1;
        }
    }

    bool writing() const {
        return std::any_of(ports_.begin(), ports_.end(), [](const Port& port) { return port.writing(); });
    }

    // Just before the clock rises.
    void sample() {
        for (Port& port : ports_) {
            if (!port.enable.high()) continue;
            uint64_t word = port.index(), end = (word + 1) * port.word.size();
            // Most accesses are reads that nothing can go wrong with.
            if (is_plain_rom_ && bench_.arguments.is_direct() && word < connection_.depth && end <= region().bytes) {
                copy(port.word.data(), static_cast<uint8_t*>(region().address) + end - port.word.size(), port.word.size());
                port.answer = port.read_data.present() ? WORD : NONE;
            } else {
                access(port, word);
            }
        }
    }

    // Just after.
    void drive() {
        for (Port& port : ports_) {
            if (port.answer == WORD) port.read_data.drive(port.word.data(), port.word.size());
            if (port.answer == NOISE) port.read_data.scramble(bench_.noise);
            port.answer = NONE;
        }
    }

private:
    enum Answer { NONE, WORD, NOISE };

    struct Port {
        RamPins layout;
        Pin address, enable, write_enable, write_data, read_data;
        std::vector<uint8_t> word;
        Answer answer = NONE;

        // The addressed word's place in the whole array.
        uint64_t index() const {
            uint64_t within = address.number();
            if (layout.banks == 1) return within;
            return (within / layout.run * layout.banks + layout.bank) * layout.run + within % layout.run;
        }

        bool writing() const {
            const uint8_t* bits = write_enable.bytes();
            return enable.high() && std::any_of(bits, bits + write_enable.size(), [](uint8_t byte) { return byte; });
        }
    };

    const rhls_region& region() const { return bench_.arguments.regions()[index_]; }

    [[gnu::noinline]] void access(Port& port, uint64_t word) {
        bool writing = port.writing();
        for (const Port* other = ports_.data(); other != &port; other++) {
            if (other->enable.high() && other->index() == word && (writing || other->writing())) {
                throw Failure{RHLS_PROTOCOL, "two ports of " + ticked(connection_.name) + " met at word " +
                                                 std::to_string(word) + " in one cycle, and one of them wrote"};
            }
        }
        if (writing) port.write_data.read(port.word.data(), port.word.size(), *connection_.type);
        for (uint32_t lane = 0; lane < port.layout.lanes; lane++) {
            if (writing) {
                write(port, lane, word + lane * port.layout.run);
            } else if (port.read_data.present()) {
                read(port, lane, word + lane * port.layout.run);
            }
        }
        port.answer = !port.read_data.present() ? NONE : writing ? NOISE : WORD;
    }

    // How many of `count` bytes exist. The array may end in the middle of its last word.
    size_t present(uint64_t word, size_t first, size_t count) const {
        size_t offset = word * connection_.word_bytes + first, bytes = bench_.arguments.regions()[index_].bytes;
        return word < connection_.depth && offset < bytes ? std::min(count, bytes - offset) : 0;
    }

    void read(Port& port, uint32_t lane, uint64_t word) {
        Arguments& arguments = bench_.arguments;
        size_t size = connection_.word_bytes, count = present(word, 0, size);
        uintptr_t address = arguments.base(index_) + word * size;
        uint8_t* bytes = &port.word[lane * size];
        // The last words of a reshaped array may have lanes to spare.
        bool is_padding = count == 0 && lane > 0;
        if (!is_padding && (count == 0 || !arguments.read(arguments.connection_channel(index_), address, bytes, count))) {
            arguments.leave({index_, address, false});
            // In C the caller's array may be longer than declared, and then so is the RAM.
            count = arguments.read(NO_CHANNEL, address, bytes, size) ? size : 0;
        }
        bench_.noise.fill(bytes + count, size - count);
    }

    void write(Port& port, uint32_t lane, uint64_t word) {
        Arguments& arguments = bench_.arguments;
        size_t size = connection_.word_bytes;
        uintptr_t address = arguments.base(index_) + word * size;
        auto write_run = [&](size_t first, size_t count) {
            bool inside = present(word, first, count) == count && arguments.regions()[index_].writable;
            const uint8_t* bytes = &port.word[lane * size + first];
            if (!inside || !arguments.write(arguments.connection_channel(index_), address + first, bytes, count)) {
                arguments.leave({index_, address + first, true});
            }
        };
        each_run(port.write_enable, size, write_run, lane);
    }

    Bench& bench_;
    size_t index_;
    const Connection& connection_;
    std::vector<Port> ports_;
    bool is_plain_rom_ = true;
};

}  // namespace rhls

#endif
