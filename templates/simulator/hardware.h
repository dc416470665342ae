// The clock, the reset and the start/done handshake.
#ifndef RHLS_SIM_HARDWARE_H
#define RHLS_SIM_HARDWARE_H

#include <set>

#include "verilator.h"

#include "engine.h"
#include "memory_port.h"
#include "patience.h"
#include "probes.h"
#include "ram.h"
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
        if (model.shell) shell_.emplace(bench_, streams_, [this](bool level) { set_clock(level); });
        if (options.waveform) open_waveform(options.waveform);
    }

    Arguments& arguments() { return bench_.arguments; }

    // The clock stands still until the next call, whose first act is then the reset.
    void request_reset() { state_ = UNKNOWN_STATE; }

    // Fills in all of `outcome` but a failure, which it throws.
    void call(const rhls_call& call, Extents extents, Outcome& outcome) {
        Verilated::threadContextp(&context_);
        bench_.arguments.begin(call, extents);
        for (Stream& stream : streams_) {
            stream.load();
            // The stages that are running must first get this call's other arguments.
            stream.hold(bench_.model.processes == Processes::STAGES && state_ == IDLE);
        }
        probes_.begin();
        printed = nullptr;
        State before = std::exchange(state_, UNKNOWN_STATE);
        if (before == UNKNOWN_STATE) reset();
        printed = &outcome.printed;
        if (bench_.options.stalls && before != WAITING) wait(bench_.stalls.below(3));
        State after;
        do {
            start();
            after = run(call, outcome);
        } while (after == IDLE && outcome.status == RHLS_DONE && goes_on_after_gap());
        state_ = after;
    }

    // The driver decides when calls start and end.
    void access(const rhls_access& access, Outcome& outcome) {
        Verilated::threadContextp(&context_);
        printed = nullptr;
        if (std::exchange(state_, UNKNOWN_STATE) == UNKNOWN_STATE || access.kind == RHLS_RESET) reset();
        printed = &outcome.printed;
        probes_.begin();
        outcome.streams.resize(bench_.model.connections.size);
        for (Stream& stream : streams_) {
            if (stream.index() != access.offset || access.kind < RHLS_SEND) continue;
            if (*access.value != bench_.model.connections[stream.index()].type->size) {
                throw Failure{RHLS_SETUP, "the values of " + ticked(stream.name()) + " have another type"};
            }
            if (access.kind == RHLS_SEND && stream.is_output()) throw Failure{RHLS_SETUP, ticked(stream.name()) + " is no input"};
            if (access.kind == RHLS_RECEIVE && !stream.is_output()) throw Failure{RHLS_SETUP, ticked(stream.name()) + " is no output"};
            if (access.kind == RHLS_SEND) stream.add(access.regions[0]);
            if (access.kind == RHLS_RECEIVE) outcome.streams[stream.index()] = stream.take();
        }
        outcome.cycles = shell_->serve(access, streams_);
        probes_.collect(outcome.printed);
        state_ = IDLE;
    }

    void end_call(Outcome& outcome) {
        printed = nullptr;
        bench_.arguments.end();
        probes_.collect(outcome.printed);
        for (const std::string& test : stalled_tests_) {
            outcome.note += "\nthe kernel tests " + test + ", and a random stall changed the answer: its results depend on timing";
        }
        outcome.fills = probes_.fills;
        if (shell_) shell_->end_call();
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
    // The values that tasks may write, after the kernel's own end, without reading one.
    static constexpr uint64_t MOST_UNPROMPTED = 1 << 22;
    static constexpr uint64_t MOST_DRAINING = 10000;

    const Pin& pin(PinId id) const { return bench_.pins[id]; }
    const ControlPins& control() const { return bench_.model.control; }

    void open_waveform(const char* path) {
#if VM_TRACE
        if (!Waveform::suits(path)) {
            throw Failure{RHLS_SETUP, "the name of the waveform " + ticked(path) + " must end in " + ticked(Waveform::ENDING) +
                                          "; `Build::waveforms` chooses the format, which is FST only where zlib is installed"};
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
        // One cycle is all that a module may ask for.
        set_clock(false);
        set_clock(true);
        stalled_tests_.clear();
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
        size_t changes = 0;
        Arguments& arguments = bench_.arguments;
        Patience patience(arguments);
        // With tasks, a simulated call goes on after the kernel's own end, until they have nothing left to do.
        const bool has_tasks = bench_.model.processes >= Processes::TASKS;
        bool has_returned = false;
        uint64_t last_active = 0, unprompted = 0;
        for (bool last = false, is_taken = false; !last;) {
            if (outcome.cycles + 1 == call.reset_cycle) {
                throw Failure{RHLS_WAS_RESET, "the hardware was reset in cycle " + std::to_string(call.reset_cycle)};
            }
            if (outcome.cycles == call.max_cycles) {
                // It may be a kernel that never returns.
                if (shell_ && arguments.extents() == Extents::EXACT) shell_->download();
                if (!arguments.is_direct()) outcome.note = patience.explanation();
                throw Failure{RHLS_CYCLE_LIMIT, "the hardware did not finish within the limit of " +
                                                    std::to_string(call.max_cycles) + " cycles"};
            }
            if (unprompted == MOST_UNPROMPTED) {
                throw Failure{RHLS_CYCLE_LIMIT, "the tasks keep writing although they take no input, so the call would never end"};
            }
            outcome.cycles++;
            for (; changes < call.change_count && call.changes[changes].cycle <= outcome.cycles; changes++) {
                arguments.apply(call.changes[changes]);
            }
            if (!arguments.is_direct() && changes == call.change_count) patience.follow();
            arguments.trace().set_cycle(outcome.cycles);
            for (Wires& wires : wires_) wires.refresh();
            for (Stream& stream : streams_) stream.refresh();
            set_clock(false);
            for (Wires& wires : wires_) wires.sample();
            for (Ram& ram : rams_) ram.sample();
            for (Bus& bus : buses_) bus.sample();
            if (shell_) shell_->sample();
            bool may_go_on = shell_ && shell_->busy();
            for (const Bus& bus : buses_) may_go_on |= bus.requesting() || bus.waiting();
            for (Stream& stream : streams_) {
                may_go_on |= stream.holding_back() || stream.moving();
                if (stream.moving()) last_active = outcome.cycles;
                if (stream.moving() && has_returned) unprompted = stream.is_output() ? unprompted + 1 : 0;
                stream.sample();
            }
            // After the kernel's own end, only a trap of a task raises it again.
            last = done.high();
            const bool takes = !has_returned && ready.high();
            if (takes ? is_taken : last && !is_taken) {
                throw Failure{RHLS_PROTOCOL, "`ap_ready` was not high for just one cycle of the call"};
            }
            is_taken |= takes;
            if (last) read_result(call, outcome, has_returned);
            if (last && !has_tasks) check_end();
            set_clock(true);
            // A pipelined kernel lets go of its inputs before it is done.
            if (takes && !last) scramble_inputs();
            if (last && has_tasks && outcome.status == RHLS_DONE) {
                last = false;
                has_returned = true;
                last_active = outcome.cycles;
                pin(control().start).set(false);
                for (Stream& stream : streams_) stream.hold(false);
            }
            probes_.collect(outcome.printed);
            for (Ram& ram : rams_) ram.drive(probes_.overruns);
            for (Bus& bus : buses_) bus.drive();
            if (shell_) shell_->drive();
            if (bench_.options.stalls) follow_gaps();
            for (Stream& stream : streams_) stream.drive();
            starved = may_go_on || probes_.waits.empty() ? 0 : starved + 1;
            if (starved < SETTLING) continue;
            // A process that polls has done so in vain for long.
            outcome.cycles = is_polling() ? last_active : outcome.cycles - SETTLING;
            if (!has_returned) return run_out(outcome);
            note_full_channels(outcome);
            check_end();
            break;
        }
        if (shell_) {
            pin(control().start).set(false);
            drain();
            report_trap(shell_->finish(call.result), outcome);
        }
        return IDLE;
    }

    // Ends the gaps that the kernel has met in the last cycle.
    void follow_gaps() {
        for (Stream& stream : streams_) {
            for (const Gap& gap : probes_.gaps) {
                if (gap.stream != stream.name()) continue;
                stream.note_gap();
                if (!stream.holding_back()) continue;
                stream.gaps().meet();
                stalled_tests_.insert(ticked(gap.stream) + " at " + gap.place);
            }
            if (stream.holding_back() && !probes_.waits.empty()) stream.gaps().end_soon();
        }
    }

    // Without start and done, the next call picks up what a gap has kept from this one. Software has neither.
    bool goes_on_after_gap() {
        bool was_left = false;
        for (Stream& stream : streams_) was_left |= stream.was_left_at_gap();
        return was_left && shell_ && pin(bench_.model.shell->is_left_alone).present();
    }

    // Takes the values that are still in the adapters of output streams, if the call did not wait for them.
    void drain() {
        if (streams_.empty()) return;
        for (uint64_t quiet = 0, cycles = 0; quiet < SETTLING; quiet++, cycles++) {
            if (cycles == MOST_DRAINING) throw Failure{RHLS_PROTOCOL, "the hardware kept writing a stream after the call"};
            set_clock(false);
            shell_->sample();
            for (Stream& stream : streams_) {
                if (stream.is_output() && (stream.holding_back() || stream.moving())) quiet = 0;
                stream.gaps().end_soon();
                stream.sample();
            }
            set_clock(true);
            shell_->drive();
            for (Stream& stream : streams_) stream.drive();
        }
    }

    State run_out(Outcome& outcome) {
        // A process that needs no input fills its channel, and that is no fault.
        bool has_input = false;
        for (Stream& stream : streams_) has_input |= !stream.is_output() && stream.contents().bytes > 0;
        bool may_be_full = bench_.model.processes != Processes::NONE && !has_input;
        if (bench_.model.free_running && (may_be_full || !has_full_channel())) {
            note_full_channels(outcome);
            if (shell_) shell_->download();
            return WAITING;
        }
        const char* help = is_polling() ? "\n  a simulation ends after 256 polls in vain; keep a timeout shorter than that"
                                        : "\n  pass as many values as the kernel reads, and give a full channel more slots";
        throw Failure{RHLS_DEADLOCK, "the hardware is deadlocked" + probes_.waits + help};
    }

    bool is_polling() const { return probes_.waits.find("polled in vain") != std::string::npos; }
    bool has_full_channel() const { return probes_.waits.find("which is full") != std::string::npos; }

    void note_full_channels(Outcome& outcome) const {
        if (has_full_channel()) outcome.note += "\na channel may need more slots, since at the end of the call:" + probes_.waits;
    }

    void check_end() {
        for (const Bus& bus : buses_) {
            if (bus.waiting() || bus.requesting()) {
                throw Failure{RHLS_PROTOCOL, "the hardware finished before " + bus.name() + " had answered"};
            }
        }
        if (shell_) shell_->check_end();
    }

    void read_result(const rhls_call& call, Outcome& outcome, bool has_returned) {
        const Type* result = bench_.model.result;
        if (!report_trap(pin(control().trap).number(), outcome) && !has_returned && pin(control().result).present()) {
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
    // The tests of stream ports that have met a random stall since the last reset.
    std::set<std::string> stalled_tests_;
    State state_ = UNKNOWN_STATE;

    friend Engine;
};

}  // namespace rhls

#endif
