// What all ports share, and the far side of wires.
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

// Calls `visit(first, count)` for each run of bytes that `enables` selects. One bit selects them all.
template <class Visit>
void each_run(const Pin& enables, size_t word_bytes, Visit visit) {
    if (enables.width() == 1) {
        if (enables.high()) visit(0, word_bytes);
        return;
    }
    for (size_t first = 0, end; first < word_bytes; first = end + 1) {
        for (end = first; end < word_bytes && enables.bit(end);) end++;
        if (end > first) visit(first, end - first);
    }
}

// The memory behind a port that carries one whole element.
class Element {
public:
    Element(Bench& bench, size_t index)
        : bench_(bench), index_(index), connection_(bench.model.connections[index]), value_(connection_.type->size) {}

    // Puts what the memory holds now on `input`.
    void show(const Pin& input) {
        Arguments& arguments = bench_.arguments;
        if (connection_.shape == Connection::VALUE) return input.drive(reinterpret_cast<void*>(address()), value_.size());
        // The kernel may not use the value in this call, and then the pointer need not be valid.
        is_shown_ = arguments.contains(index_, address(), value_.size(), false) &&
                    arguments.read(NO_CHANNEL, address(), value_.data(), value_.size());
        if (is_shown_) {
            input.drive(value_.data(), value_.size());
        } else {
            input.scramble(bench_.noise);
        }
    }

    // The hardware has read what was last shown.
    void take() {
        Arguments& arguments = bench_.arguments;
        if (is_shown_) arguments.note_taken(arguments.connection_channel(index_), address(), value_);
    }

    void store(const Pin& output) {
        Arguments& arguments = bench_.arguments;
        output.read(value_.data(), value_.size(), *connection_.type);
        if (!arguments.contains(index_, address(), value_.size(), true) ||
            !arguments.write(arguments.connection_channel(index_), address(), value_.data(), value_.size())) {
            arguments.leave({index_, address(), true});
        }
    }

private:
    uintptr_t address() const { return bench_.arguments.base(index_); }

    Bench& bench_;
    size_t index_;
    const Connection& connection_;
    std::vector<uint8_t> value_;
    bool is_shown_ = false;
};

// One element on wires. Live ones follow the memory in every cycle, and others keep its value from the call's start.
class Wires {
public:
    Wires(Bench& bench, size_t index) : Wires(bench, index, bench.model.connections[index]) {}

    void start() {
        if (!input_.present() || is_live_) return;
        element_.show(input_);
        element_.take();
    }

    // At the start of each cycle.
    void refresh() {
        if (input_.present() && is_live_) element_.show(input_);
    }

    bool writing() const { return valid_.high(); }

    void sample() {
        if (read_.high()) element_.take();
        if (writing()) element_.store(output_);
    }

private:
    Wires(Bench& bench, size_t index, const Connection& connection)
        : element_(bench, index), is_live_(connection.is_volatile), input_(bench.pins[connection.wires.input]),
          read_(bench.pins[connection.wires.input_read]), output_(bench.pins[connection.wires.output]),
          valid_(bench.pins[connection.wires.output_valid]) {}

    Element element_;
    bool is_live_;
    Pin input_, read_, output_, valid_;
};

}  // namespace rhls

#endif
