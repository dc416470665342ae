// The engine, its C interface, and the hooks through which Verilator prints and stops.
#include <cstdarg>
#include <mutex>

#include "hardware.h"

namespace rhls {
namespace {

// Verilator's seed, and its lists of contexts and trace files, belong to the whole process.
std::mutex verilator_globals;

}  // namespace

int print(const char* format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = std::vsnprintf(nullptr, 0, format, arguments);
    if (printed && length > 0) {
        printed->resize(printed->size() + length);
        std::vsnprintf(&printed->end()[-length], length + 1, format, again);
    }
    va_end(again);
    va_end(arguments);
    return length;
}

Engine::Engine(const Model& model, const rhls_options& options) : model_(model), options_(options) {
    options_.memory_latency = std::max<uint32_t>(options.memory_latency, 1);
    if (options.waveform) options_.waveform = waveform_.assign(options.waveform).c_str();
}

Engine::~Engine() {
    std::lock_guard<std::mutex> lock(verilator_globals);
    if (hardware_) Verilated::threadContextp(&hardware_->context_);
    hardware_.reset();
}

void Engine::reset() {
    if (hardware_) hardware_->request_reset();
}

void Engine::close_waveform() {
#if VM_TRACE
    if (hardware_) hardware_->waveform_.reset();
#endif
}

Arguments& Engine::arguments() { return hardware_->arguments(); }

template <class Work>
void Engine::attempt(Work work) {
    outcome_ = {};
    try {
        if (!hardware_) {
            std::lock_guard<std::mutex> lock(verilator_globals);
            hardware_ = std::make_unique<Hardware>(model_, options_);
        }
        work();
    } catch (const Failure& failure) {
        outcome_.status = failure.status;
        outcome_.message = failure.message;
    } catch (const std::exception& error) {
        outcome_.status = RHLS_SETUP;
        outcome_.message = std::string("the simulator failed: ") + error.what();
    }
}

const Outcome& Engine::call(const rhls_call& call, Extents extents) {
    attempt([&] {
        if (call.region_count < model_.connections.size) throw Failure{RHLS_SETUP, "the call has too few arguments"};
        hardware_->call(call, extents, outcome_);
        if (extents == Extents::EXACT) {
            if (auto overlap = arguments().overlap()) throw Failure{RHLS_OVERLAP, overlap->message};
        }
    });
    if (hardware_) hardware_->end_call(outcome_);
    return outcome_;
}

const Outcome& Engine::access(const rhls_access& access) {
    attempt([&] { hardware_->access(access, outcome_); });
    printed = nullptr;
    return outcome_;
}

rhls_instance* create(const Model& model, const rhls_options* options) {
    return reinterpret_cast<rhls_instance*>(new Engine(model, *options));
}

void destroy(rhls_instance* instance) { delete reinterpret_cast<Engine*>(instance); }

void reset(rhls_instance* instance) { reinterpret_cast<Engine*>(instance)->reset(); }

static void hand_over(const Outcome& outcome, rhls_outcome* to) {
    *to = {outcome.status,       outcome.trap_site,      outcome.cycles,         outcome.message.c_str(),
           outcome.note.c_str(), outcome.printed.data(), outcome.printed.size(),
           outcome.streams.empty() ? nullptr : outcome.streams.data()};
}

void call(rhls_instance* instance, const rhls_call* call, rhls_outcome* to) {
    hand_over(reinterpret_cast<Engine*>(instance)->call(*call, Extents::EXACT), to);
}

void access(rhls_instance* instance, const rhls_access* access, rhls_outcome* to) {
    hand_over(reinterpret_cast<Engine*>(instance)->access(*access), to);
}

}  // namespace rhls

// Verilator would end the process.
void vl_fatal(const char* file, int line, const char*, const char* message) {
    throw rhls::Failure{RHLS_PROTOCOL, "the simulation stopped at " + std::string(file ? file : "") + ":" +
                                           std::to_string(line) + ": " + message};
}

void vl_finish(const char* file, int line, const char* scope) { vl_fatal(file, line, scope, "$finish"); }

// The Verilog of a kernel with channels says who waits for what, and then stops.
void vl_stop(const char* file, int line, const char* scope) {
    size_t report = rhls::printed ? rhls::printed->rfind("the hardware is deadlocked") : std::string::npos;
    if (report == std::string::npos) vl_fatal(file, line, scope, "$stop");
    rhls::Failure failure{RHLS_DEADLOCK, rhls::printed->substr(report)};
    rhls::printed->resize(report);
    throw failure;
}
