// All that is attached to a module's adapters, and the software that uses its control bus.
#ifndef RHLS_SIM_SHELL_H
#define RHLS_SIM_SHELL_H

#include <functional>
#include <memory>

#include "axi.h"
#include "lanes.h"
#include "wishbone.h"

namespace rhls {

class Shell {
public:
    // `set_clock` evaluates the module.
    Shell(Bench& bench, std::vector<Stream>& streams, std::function<void(bool)> set_clock)
        : bench_(bench), model_(*bench.model.shell), set_clock_(std::move(set_clock)), memory_(bench),
          uploads_(model_.adapters.size) {
        if (model_.control.family == StandardBus::AXI) commander_ = add<AxiCommander>(model_.control);
        if (model_.control.family == StandardBus::WISHBONE) commander_ = add<WishboneCommander>(model_.control);
        for (const StandardBus& master : model_.masters) {
            if (master.family == StandardBus::AXI) add<AxiMemory>(master, memory_);
            if (master.family == StandardBus::WISHBONE) add<WishboneMemory>(master, memory_);
        }
        for (const Adapter& adapter : model_.adapters) {
            if (adapter.from_software.data) lanes_.push_back(add<Lane>(adapter, true));
            if (adapter.to_software.data) lanes_.push_back(add<Lane>(adapter, false));
            if (adapter.kind != Adapter::INPUT_SLICE) continue;
            for (Stream& stream : streams) {
                if (stream.index() == adapter.connection) slices_.emplace_back(bench, adapter, stream);
            }
        }
    }

    void clear() {
        for (auto& agent : agents_) agent->clear();
        for (const InputSlice& slice : slices_) slice.clear();
        bench_.pins[model_.proceed].set(true);
        bench_.pins[model_.is_left_alone].set(false);
    }

    void sample() {
        for (auto& agent : agents_) agent->sample();
        for (const Adapter& adapter : model_.adapters) {
            if (is_in_call_ && bench_.pins[adapter.sees].high()) note_read(adapter);
        }
    }

    void drive() {
        for (auto& agent : agents_) agent->drive();
        if (is_in_call_ && commander_ && !commander_->busy()) forward_change();
    }

    bool busy() const {
        return std::any_of(agents_.begin(), agents_.end(), [](auto& agent) { return agent->busy(); });
    }

    // Writes the arguments, and begins the access that starts the call.
    void start() {
        memory_.lend(std::nullopt);
        for (size_t index = 0; index < model_.adapters.size; index++) upload(model_.adapters[index], uploads_[index]);
        if (is_commanded()) {
            if (read(GLOBAL_ENABLE) >> 1 != model_.id) fail("gives the wrong ID");
            write(GLOBAL_ENABLE, 1), write(ENABLES, 1);
        }
        resume_streams();
        if (is_commanded()) commander_->begin(CONTROL, true, START);
        for (Lane* lane : lanes_) lane->start();
        is_in_call_ = true;
    }

    // In the last cycle of a call.
    void check_end() {
        for (auto& agent : agents_) {
            if (agent.get() != commander_ && agent->busy()) fail("finished in the middle of a transfer");
        }
        errors_ = bench_.pins[model_.error].number();
    }

    // After it: reads what the call has left. Gives the trap site, if the control bus has it.
    uint32_t finish(void* result) {
        uint32_t status = 0;
        for (Lane* lane : lanes_) lane->clear();
        end_call();
        if (is_commanded()) {
            complete();
            status = read(CONTROL);
            if (!(status & DONE) || !interrupts()) fail("did not report that it was done");
            write(PENDING, 1), write(CONTROL, CONTINUE);
            if (interrupts()) fail("kept its interrupt up");
            errors_ = status >> 11 & 7;
        }
        if (errors_) {
            throw Failure{RHLS_PROTOCOL, "an array under `ap_fifo`, `ap_hs` or `axis` was not accessed in order, once for "
                                         "each element; give it `ap_memory` or `m_axi`"};
        }
        download();
        if (status >> 16 == 0 && model_.result.bytes) {
            std::vector<uint8_t> bytes = read_value(model_.result, *bench_.model.result);
            copy(result, bytes.data(), bytes.size());
        }
        return status >> 16;
    }

    // Reads what the call has left in registers and buffers so far. The kernel may still be running.
    void download() {
        end_call();
        if (commander_) complete();
        for (size_t index = 0; index < model_.adapters.size; index++) download(model_.adapters[index], uploads_[index]);
    }

    // However it has ended. The streams get back what the kernel has not read.
    void end_call() {
        is_in_call_ = false;
        for (InputSlice& slice : slices_) slice.suspend();
    }

    // One step of a driver. Gives the cycles that it took.
    uint64_t serve(const rhls_access& access, std::vector<Stream>& streams) {
        served_streams_.clear();
        for (Stream& stream : streams) served_streams_.push_back(&stream);
        memory_.lend(List<rhls_region>{access.regions, access.region_count});
        bench_.pins[model_.is_left_alone].set(true);
        uint64_t before = cycles_;
        if (access.kind == RHLS_READ) *access.value = read(access.offset);
        if (access.kind == RHLS_WRITE) write(access.offset, *access.value);
        if (access.kind == RHLS_WAIT) {
            while (cycles_ - before < *access.value && !interrupts()) step();
            *access.value = interrupts();
        }
        served_streams_.clear();
        return cycles_ - before;
    }

private:
    enum : uint32_t { CONTROL = 0, GLOBAL_ENABLE = 4, ENABLES = 8, PENDING = 12, START = 1, DONE = 2, CONTINUE = 16 };
    // The most cycles of one access of the control bus.
    static constexpr int PATIENCE = 1000;

    template <class T, class... Rest>
    T* add(Rest&&... rest) {
        return static_cast<T*>(agents_.emplace_back(std::make_unique<T>(bench_, std::forward<Rest>(rest)...)).get());
    }

    bool is_commanded() const { return model_.interrupt != 0; }
    bool interrupts() const { return bench_.pins[model_.interrupt].high(); }
    [[noreturn]] static void fail(const std::string& deed) { throw Failure{RHLS_PROTOCOL, "the hardware " + deed}; }

    void step() {
        set_clock_(false);
        sample();
        for (Stream* stream : served_streams_) stream->sample();
        set_clock_(true);
        drive();
        for (Stream* stream : served_streams_) stream->drive();
        cycles_++;
    }

    // A sender does not wait for the call, so an idle kernel finds its first values in the registers of their ports.
    void resume_streams() {
        if (slices_.empty()) return;
        bool is_stale = false;
        for (InputSlice& slice : slices_) is_stale |= !slice.resume();
        if (is_stale) step();
        for (const InputSlice& slice : slices_) slice.clear();

        set_clock_(false);
        if (!bench_.pins[bench_.model.control.idle].high()) return;
        for (const InputSlice& slice : slices_) slice.stream().drive();
        set_clock_(false);
        for (const InputSlice& slice : slices_) slice.stream().sample();
        step();
    }

    void complete() {
        for (int cycles = 0; commander_->busy(); cycles++) {
            if (cycles == PATIENCE) fail("does not answer on its control bus");
            step();
        }
    }

    void write(uint32_t offset, uint32_t value) { commander_->begin(offset, true, value), complete(); }
    uint32_t read(uint32_t offset) { return commander_->begin(offset, false, 0), complete(), commander_->answer; }

    std::vector<uint8_t> read(Window window) {
        std::vector<uint8_t> bytes(window.end() - window.offset);
        for (uint32_t at = 0, word; at < bytes.size(); at += 4) copy(&bytes[at], &(word = read(window.offset + at)), 4);
        return bytes;
    }

    // The kernel reads a live register in this cycle.
    void note_read(const Adapter& adapter) {
        Arguments& arguments = bench_.arguments;
        const Type& type = *bench_.model.connections[adapter.connection].type;
        std::vector<uint8_t> bytes(type.size);
        bench_.pins[adapter.seen].read(bytes.data(), bytes.size(), type);
        uintptr_t address = arguments.base(adapter.connection);
        if (arguments.contains(adapter.connection, address, bytes.size(), false)) {
            arguments.note_taken(arguments.connection_channel(adapter.connection), address, bytes);
        }
    }

    // What changes a `volatile` during a call is, on a control bus, software that writes its register or buffer.
    void forward_change() {
        Arguments& arguments = bench_.arguments;
        for (size_t index = 0; index < model_.adapters.size; index++) {
            const Adapter& adapter = model_.adapters[index];
            bool has_window = adapter.kind == Adapter::REGISTERS || adapter.kind == Adapter::BUFFER;
            if (!has_window || !adapter.input.bytes || !bench_.model.connections[adapter.connection].is_volatile) continue;
            // One word in each cycle, so that a large buffer does not slow the simulation down.
            uint32_t at = 4 * (turn_ % (uploads_[index].size() / 4)), count = std::min(4u, adapter.input.bytes - at), word = 0;
            uintptr_t address = arguments.base(adapter.connection) + at;
            uint8_t now[4], *before = &uploads_[index][at];
            if (!arguments.contains(adapter.connection, address, count, false)) continue;
            if (!arguments.read(NO_CHANNEL, address, now, count) || std::equal(now, now + count, before)) continue;
            copy(before, now, count);
            copy(&word, before, 4);
            return commander_->begin(adapter.input.offset + at, true, word);
        }
        turn_++;
    }

    // A wide integer has no registers for the words that only extend it.
    std::vector<uint8_t> read_value(Window window, const Type& type) {
        const Type* scalar = &type;
        while (scalar->kind == Type::STRUCT && scalar->fields.size == 1 && !scalar->fields[0].bit_field) {
            scalar = scalar->fields[0].type;
        }
        std::vector<uint8_t> bytes = read(window);
        bool is_negative = scalar->kind == Type::SIGNED && bytes.back() >> 7;
        bytes.resize(std::max<size_t>(type.size, window.bytes), is_negative ? 0xff : 0);
        return bytes;
    }

    // C's declarations promise nothing, so what is not there is noise.
    void upload(const Adapter& adapter, std::vector<uint8_t>& bytes) {
        Arguments& arguments = bench_.arguments;
        uintptr_t base = arguments.base(adapter.connection);
        bytes.resize(adapter.input.end() - adapter.input.offset);
        bench_.noise.fill(bytes.data(), bytes.size());
        if (adapter.kind == Adapter::ADDRESS) {
            if (adapter.input.bytes != sizeof base) throw Failure{RHLS_SETUP, "an address register does not suit this host"};
            copy(bytes.data(), &base, sizeof base);
        } else if (bench_.model.connections[adapter.connection].shape == Connection::VALUE) {
            copy(bytes.data(), reinterpret_cast<void*>(base), adapter.input.bytes);
        } else {
            for (size_t at = 0; at < adapter.input.bytes && arguments.contains(adapter.connection, base + at, 1, false); at++) {
                if (!arguments.read(NO_CHANNEL, base + at, &bytes[at], 1)) break;
            }
        }
        for (uint32_t at = 0, word; at < bytes.size(); at += 4) copy(&word, &bytes[at], 4), write(adapter.input.offset + at, word);
    }

    // Of a buffer, only the bytes that have changed count as written.
    void download(const Adapter& adapter, const std::vector<uint8_t>& uploaded) {
        bool is_buffer = adapter.kind == Adapter::BUFFER;
        if (adapter.output.bytes == 0 || !(is_buffer || read(adapter.output.end()) & 1)) return;
        Arguments& arguments = bench_.arguments;
        const Connection& connection = bench_.model.connections[adapter.connection];
        const Type& type = *connection.type;
        // Software may have written a live register since the kernel did.
        Window newest = connection.is_volatile && adapter.input.bytes ? adapter.input : adapter.output;
        std::vector<uint8_t> bytes = is_buffer ? read(adapter.output) : read_value(newest, type);
        for (size_t at = 0; at < (is_buffer ? adapter.output.bytes : bytes.size()); at++) {
            uintptr_t address = arguments.base(adapter.connection) + at;
            if (is_buffer && bytes[at] == uploaded[at]) continue;
            if (!arguments.contains(adapter.connection, address, 1, true) ||
                !arguments.write(arguments.connection_channel(adapter.connection), address, &bytes[at], 1)) {
                arguments.leave({adapter.connection, address, true});
            }
        }
    }

    Bench& bench_;
    const ShellModel& model_;
    std::function<void(bool)> set_clock_;
    BusMemory memory_;
    std::vector<std::unique_ptr<Agent>> agents_;
    Commander* commander_ = nullptr;
    std::vector<Lane*> lanes_;
    std::vector<InputSlice> slices_;
    // While a driver is served, the streams move with its cycles.
    std::vector<Stream*> served_streams_;
    // What each adapter was given at the start of the call.
    std::vector<std::vector<uint8_t>> uploads_;
    uint64_t errors_ = 0, cycles_ = 0, turn_ = 0;
    bool is_in_call_ = false;
};

}  // namespace rhls

#endif
