// The clock, the reset and the start/done handshake.
#ifndef RHLS_SIM_HARDWARE_H
#define RHLS_SIM_HARDWARE_H

#include "verilator.h"

#include "engine.h"
#include "memory_port.h"
#include "probes.h"
#include "shell.h"
#include "streams.h"

namespace rhls {

// Where `$write` goes: the text of the call that this thread is running.
inline thread_local std::string* printed = nullptr;

// The module with everything that is attached to it.
class Hardware {
public:
    Hardware(const Model& model, const rhls_options& options)
        : bench_{model, options, {}, Arguments(model), Random(1), Random(options.stall_seed)} {
        context_.threads(1);
        context_.randReset(2);
        context_.randSeed(1 + options.stall_seed % INT32_MAX);
        context_.traceEverOn(options.waveform != nullptr);
        circuit_.reset(model.build(&context_));

        std::vector<void*> addresses(model.widths.size, &absent_);
        circuit_->locate(addresses.data());
        for (PinId id = 0; id < addresses.size(); id++) bench_.pins.emplace_back(addresses[id], model.widths[id]);
        for (size_t index = 0; index < model.connections.size; index++) {
            if (model.connections[index].hardware == Connection::WIRES) wires_.emplace_back(bench_, index);
            if (model.connections[index].hardware == Connection::RAM) rams_.emplace_back(bench_, index);
            if (model.connections[index].hardware == Connection::STREAM) streams_.emplace_back(bench_, index);
        }
        for (size_t index = 0; index < model.buses.size; index++) buses_.emplace_back(bench_, index);
        if (model.shell) shell_.emplace(bench_, [this](bool level) { set_clock(level); });
        if (options.waveform) open_waveform(options.waveform);
    }

    Arguments& arguments() { return bench_.arguments; }

    // Fills in all of `outcome` but a failure, which it throws.
    void call(const rhls_call& call, Extents extents, Outcome& outcome) {
        Verilated::threadContextp(&context_);
        bench_.arguments.begin(call, extents);
        for (Stream& stream : streams_) stream.load();
        probes_.begin();
        printed = nullptr;
        State before = std::exchange(state_, UNKNOWN_STATE);
        if (before == UNKNOWN_STATE) reset();
        printed = &outcome.printed;
        if (bench_.options.stalls && before != WAITING) wait(bench_.stalls.below(3));
        start();
        state_ = run(call, outcome);
    }

    // The driver decides when calls start and end.
    void access(const rhls_access& access, Outcome& outcome) {
        Verilated::threadContextp(&context_);
        printed = nullptr;
        if (std::exchange(state_, UNKNOWN_STATE) == UNKNOWN_STATE || access.kind == RHLS_RESET) reset();
        printed = &outcome.printed;
        outcome.cycles = shell_->serve(access);
        state_ = IDLE;
    }

    void end_call(Outcome& outcome) {
        printed = nullptr;
        bench_.arguments.end();
        outcome.fills = probes_.fills;
        if (!streams_.empty()) outcome.streams.resize(bench_.model.connections.size);
        for (Stream& stream : streams_) outcome.streams[stream.index()] = stream.contents();
#if VM_TRACE
        // The process may end without destroying the instance.
        if (waveform_) waveform_->flush();
#endif
    }

private:
    // Between calls. It is unknown at power-on and after a call that was cut short. A free-running kernel waits.
    enum State { UNKNOWN_STATE, IDLE, WAITING };
    // An adapter between a port and the kernel passes a value on within this many cycles.
    static constexpr uint64_t SETTLING = 8;

    const Pin& pin(PinId id) const { return bench_.pins[id]; }
    const ControlPins& control() const { return bench_.model.control; }

    void open_waveform(const char* path) {
#if VM_TRACE
        if (!Waveform::suits(path)) {
            throw Failure{RHLS_SETUP, "the name of the waveform " + ticked(path) + " must end in " + ticked(Waveform::ENDING) +
                                          "; `Build::waveforms` chooses the format"};
        }
        waveform_ = std::make_unique<Waveform>();
        circuit_->trace(waveform_.get());
        waveform_->open(path);
        if (!waveform_->isOpen()) {
            throw Failure{RHLS_SETUP, "cannot write the waveform " + ticked(path) + ": " + std::strerror(errno)};
        }
#else
        throw Failure{RHLS_SETUP, "cannot write the waveform " + ticked(path) + ": the kernel was built without waveforms"};
#endif
    }

    void set_clock(bool level) {
        pin(control().clock).set(level);
        circuit_->eval();
#if VM_TRACE
        if (waveform_) waveform_->dump(time_++);
#endif
    }

    void scramble_inputs() {
        for (PinId id : bench_.model.inputs) pin(id).scramble(bench_.noise);
        pin(control().reset).set(false);
        pin(control().start).set(false);
        for (Bus& bus : buses_) bus.clear();
        for (const Stream& stream : streams_) stream.clear();
        if (shell_) shell_->clear();
    }

    void reset() {
        scramble_inputs();
        pin(control().reset).set(true);
        for (int cycle = 0; cycle < 2; cycle++) {
            set_clock(false);
            set_clock(true);
        }
        wait(1);
    }

    // Lets the module idle between calls.
    void wait(uint64_t cycles) {
        for (; cycles > 0; cycles--) {
            scramble_inputs();
            set_clock(false);
            bool active = pin(control().done).high();
            for (const Wires& wires : wires_) active |= wires.writing();
            for (const Ram& ram : rams_) active |= ram.writing();
            for (const Bus& bus : buses_) active |= bus.requesting();
            for (const Stream& stream : streams_) active |= stream.moving();
            if (active) throw Failure{RHLS_PROTOCOL, "the hardware wrote, made a request or finished between calls"};
            if (!pin(control().idle).high()) throw Failure{RHLS_PROTOCOL, "`ap_idle` is low between calls"};
            set_clock(true);
        }
    }

    void start() {
        for (Wires& wires : wires_) wires.start();
        for (size_t index = 0; index < bench_.model.connections.size; index++) {
            const Connection& connection = bench_.model.connections[index];
            if (connection.hardware != Connection::MEMORY || !pin(connection.address).present()) continue;
            uintptr_t address = bench_.arguments.base(index);
            pin(connection.address).drive(&address, sizeof address);
            if (pin(connection.address).number() != address) {
                throw Failure{RHLS_SETUP, "the address port of " + ticked(connection.name) + " is too narrow for this host"};
            }
        }
        if (shell_) shell_->start();
        for (Stream& stream : streams_) stream.drive();
        pin(control().start).set(true);
    }

    State run(const rhls_call& call, Outcome& outcome) {
        uint64_t starved = 0;
        const Pin done = pin(control().done), ready = pin(control().ready);
        for (bool last = false, is_taken = false; !last;) {
            if (outcome.cycles == call.max_cycles) {
                throw Failure{RHLS_CYCLE_LIMIT, "the hardware did not finish within the limit of " +
                                                    std::to_string(call.max_cycles) + " cycles"};
            }
            outcome.cycles++;
            set_clock(false);
            for (Wires& wires : wires_) wires.sample();
            for (Ram& ram : rams_) ram.sample();
            for (Bus& bus : buses_) bus.sample();
            if (shell_) shell_->sample();
            bool may_go_on = shell_ && shell_->busy();
            for (Stream& stream : streams_) {
                may_go_on |= stream.holding_back() || stream.moving();
                stream.sample();
            }
            last = done.high();
            const bool takes = ready.high();
            if (takes ? is_taken : last && !is_taken) {
                throw Failure{RHLS_PROTOCOL, "`ap_ready` was not high for just one cycle of the call"};
            }
            is_taken |= takes;
            if (last) finish(call, outcome);
            set_clock(true);
            // A pipelined kernel lets go of its inputs before it is done.
            if (takes && !last) scramble_inputs();
            for (Ram& ram : rams_) ram.drive();
            for (Bus& bus : buses_) bus.drive();
            if (shell_) shell_->drive();
            for (Stream& stream : streams_) stream.drive();
            probes_.collect(outcome.printed);
            starved = may_go_on || probes_.waits.empty() ? 0 : starved + 1;
            if (starved == SETTLING) return run_out(outcome);
        }
        if (shell_) {
            pin(control().start).set(false);
            report_trap(shell_->finish(call.result), outcome);
        }
        return IDLE;
    }

    State run_out(Outcome& outcome) const {
        outcome.cycles -= SETTLING;
        if (bench_.model.free_running && probes_.waits.find("which is full") == std::string::npos) return WAITING;
        throw Failure{RHLS_DEADLOCK, "the hardware is deadlocked" + probes_.waits +
                                         "\n  pass as many values as the kernel reads, and give a full channel more slots"};
    }

    void finish(const rhls_call& call, Outcome& outcome) {
        for (const Bus& bus : buses_) {
            if (bus.waiting() || bus.requesting()) {
                throw Failure{RHLS_PROTOCOL, "the hardware finished before " + bus.name() + " had answered"};
            }
        }
        if (shell_) shell_->check_end();
        const Type* result = bench_.model.result;
        if (!report_trap(pin(control().trap).number(), outcome) && pin(control().result).present()) {
            pin(control().result).read(static_cast<uint8_t*>(call.result), result->size, *result);
        }
    }

    bool report_trap(uint64_t site, Outcome& outcome) const {
        const Model& model = bench_.model;
        if (site > model.trap_sites.size) throw Failure{RHLS_PROTOCOL, "there is no trap site " + std::to_string(site)};
        if (site == 0) return false;
        outcome.status = RHLS_TRAP;
        outcome.trap_site = uint32_t(site);
        outcome.message = model.trap_sites[site - 1];
        return true;
    }

    VerilatedContext context_;
    std::unique_ptr<Circuit> circuit_;
#if VM_TRACE
    std::unique_ptr<Waveform> waveform_;
    uint64_t time_ = 0;
#endif
    uint64_t absent_ = 0;
    Bench bench_;
    std::vector<Wires> wires_;
    std::vector<Ram> rams_;
    std::vector<Bus> buses_;
    std::vector<Stream> streams_;
    std::optional<Shell> shell_;
    Probes probes_;
    State state_ = UNKNOWN_STATE;

    friend Engine;
};

}  // namespace rhls

#endif
