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
    Shell(Bench& bench, std::function<void(bool)> set_clock)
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
        }
    }

    void clear() {
        for (auto& agent : agents_) agent->clear();
        bench_.pins[model_.proceed].set(true);
    }

    void sample() {
        for (auto& agent : agents_) agent->sample();
    }

    void drive() {
        for (auto& agent : agents_) agent->drive();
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
            commander_->begin(CONTROL, true, START);
        }
        for (Lane* lane : lanes_) lane->start();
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
        for (size_t index = 0; index < model_.adapters.size; index++) download(model_.adapters[index], uploads_[index]);
        if (status >> 16 == 0 && model_.result.bytes) copy(result, read(model_.result).data(), model_.result.bytes);
        return status >> 16;
    }

    // One step of a driver. Gives the cycles that it took.
    uint64_t serve(const rhls_access& access) {
        memory_.lend(List<rhls_region>{access.regions, access.region_count});
        uint64_t before = cycles_;
        if (access.kind == RHLS_READ) *access.value = read(access.offset);
        if (access.kind == RHLS_WRITE) write(access.offset, *access.value);
        if (access.kind == RHLS_WAIT) {
            while (cycles_ - before < *access.value && !interrupts()) step();
            *access.value = interrupts();
        }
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
        set_clock_(false), sample(), set_clock_(true), drive();
        cycles_++;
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
        std::vector<uint8_t> bytes = read(adapter.output);
        for (size_t at = 0; at < adapter.output.bytes; at++) {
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
    // What each adapter was given at the start of the call.
    std::vector<std::vector<uint8_t>> uploads_;
    uint64_t errors_ = 0, cycles_ = 0;
};

}  // namespace rhls

#endif
