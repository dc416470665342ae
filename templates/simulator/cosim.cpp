// The part of `cargo rhls cosim` that runs inside the user's program.
//
// Each call runs the hardware first, which leaves host memory as it was, and then the native kernel, whose stores
// report themselves. Settings arrive in the environment; findings go to files in the directory RHLS_COSIM_REPORT.
#include <fcntl.h>
#include <sys/mman.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>
#include <set>
#include <unordered_set>
#include <utility>

#include "capture.h"
#include "compare.h"
#include "engine.h"
#include "lead.h"
#include "native_processes.h"
#include "ram_bounds.h"
#include "replay.h"
#include "statics.h"

extern "C" {
// `rhls-compiler` adds these to the program.
extern const rhls::Model* const __rhls_cosim_model;
void __rhls_cosim_native(void** slots);
// Whether the kernel has any volatile or atomic access.
extern const bool __rhls_cosim_has_volatile;
// Calls `__rhls_cosim_variable` for each of the kernel's variables, and `__rhls_cosim_shared` or `__rhls_cosim_private` if it is so.
void __rhls_cosim_list_variables();
}

namespace rhls {
namespace {

// The file `progress`. It is mapped, so that it outlives any end of the process.
struct Progress {
    uint64_t calls, cycles;
    enum Phase : uint64_t { SOFTWARE, HARDWARE, NATIVE } phase;
    // What went wrong in the hardware's run, ended by a zero byte: all that is known if the native kernel then crashes.
    char clue[1000];
};

rhls_region contents_of(const void* stream) {
    const __rhls_queue& queue = *static_cast<const __rhls_queue*>(stream);
    return {queue.bytes + queue.oldest, queue.end - queue.oldest, true};
}

uint64_t number_setting(const char* name) {
    const char* text = std::getenv(name);
    return text ? std::strtoull(text, nullptr, 10) : 0;
}

// Whether a trap is the hardware's refusal of a call, and not one of the source.
bool is_hardware_only(const std::string& trap) {
    return trap.rfind("arguments overlap", 0) == 0 || trap.rfind("misaligned address", 0) == 0;
}

// While this thread runs the native kernel, the top of the kernel's stack.
thread_local uintptr_t native_stack;

// Has every end of the program close the waveform.
void close_waveform_at_end();
// Has a normal end of the program warn of outputs that were never compared.
void warn_of_surplus_at_end();

class Cosimulation {
public:
    Cosimulation()
        : report_(std::getenv("RHLS_COSIM_REPORT")), max_cycles_(number_setting("RHLS_COSIM_MAX_CYCLES")),
          engine_(model_, {std::getenv("RHLS_COSIM_WAVEFORM"), uint32_t(number_setting("RHLS_COSIM_MEMORY_LATENCY")),
                           std::getenv("RHLS_COSIM_STALL_SEED") != nullptr, number_setting("RHLS_COSIM_STALL_SEED")}),
          result_(model_.result ? model_.result->size : 0) {
        int file = open((report_ + "/progress").c_str(), O_RDWR);
        void* mapped = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapped == MAP_FAILED) stop(std::string("cannot map the progress file: ") + std::strerror(errno));
        close(file);
        progress_ = static_cast<Progress*>(mapped);
    }

    void close_waveform() { engine_.close_waveform(); }
    void add_variable(uintptr_t address, size_t bytes) { ram_bounds_.add_variable(address, bytes); }
    void add_shared(void* address) { shared_.push_back(address); }
    void add_private(uint8_t* address, size_t bytes, bool is_constant) { statics_.add(address, bytes, is_constant); }

    void warn_of_surplus() const {
        for (const std::string& message : lead_.surplus()) append("warnings", message);
    }

    void reset() {
        std::lock_guard<std::recursive_mutex> lock(mutex_);
        warn_of_surplus();
        engine_.reset();
        statics_.restore();
        processes_.reset();
        lead_.reset();
    }

    void add_change(uint64_t cycle, void* address, const uint8_t* value, size_t bytes) {
        std::lock_guard<std::recursive_mutex> lock(mutex_);
        changes_.insert({cycle, {address, {value, value + bytes}}});
    }

    void call(void** slots) {
        std::lock_guard<std::recursive_mutex> lock(mutex_);
        if (!std::exchange(listed_, true)) __rhls_cosim_list_variables();
        // The test bench may have tasks of its own, which feed the kernel.
        if (!NativeProcesses::suits(model_) && !__rhls_scheduler.running) __rhls_process_settle();
        progress_->calls++;
        progress_->phase = Progress::HARDWARE;
        run_hardware(slots);

        progress_->phase = Progress::NATIVE;
        native_writes_.clear();
        ram_bounds_.begin();
        if (__rhls_cosim_has_volatile) replay_.emplace(model_, engine_.arguments(), outcome_->cycles);
        if (!NativeProcesses::suits(model_)) blocks_.clear();
        capture_.begin();
        native_stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
        unset_begin(native_stack);
        // A large result is built in place.
        unset_mark(result_slot_, result_.size(), 0xff);
        if (NativeProcesses::suits(model_)) {
            processes_.call(slots);
        } else {
            __rhls_cosim_native(slots);
        }
        if (!native_stack) fail("the native kernel caught its own exception, which the hardware cannot");
        compare(nullptr);
    }

    // Called when the program reads a stream that is empty.
    void starve() {
        if (!native_stack) stop("after this call, the program read a stream that is empty");
        capture_.end();
        fail("the native kernel read a stream that is empty");
    }

    // Called when the native kernel has allocated.
    void add_block(uintptr_t address, size_t bytes) { blocks_.emplace_back(address, bytes); }

    // Called before the native kernel stores. If that is volatile, `value` has its bytes.
    void record(uintptr_t address, size_t count, Stored stored, const uint8_t* value) {
        if (is_own(address)) return;
        if (replay_ && value) replay_->store(address, value, count, stored);
        if (replay_ && !value) replay_->note_plain(address, count);
        ram_bounds_.note(engine_.arguments(), address, true);
        for (size_t i = 0; i < count; i++) {
            NativeWrite& write = native_writes_[address + i];
            write = {write.stored ? write.before : host_byte(address + i), stored, uint8_t(i & (stored - 1))};
        }
    }

    // Called before the native kernel loads.
    void record_load(uintptr_t address, size_t count) {
        if (count == 0) return;
        Arguments& arguments = engine_.arguments();
        if (ram_bounds_.is_outside(arguments, address) && !is_own(address)) ram_bounds_.note(arguments, address, false);
        if (replay_) replay_->note_plain(address, count);
    }

    // Called before a volatile load. Gives the place to load from.
    const void* replay_load(const uint8_t* place, size_t count) {
        uintptr_t address = reinterpret_cast<uintptr_t>(place);
        if (is_own(address)) return place;
        std::vector<uint8_t> value(place, place + count);
        replay_->load(address, value);
        // The load may count on the alignment of its address.
        constexpr size_t ALIGNMENT = 64;
        replayed_.resize(count + ALIGNMENT);
        uint8_t* aligned = replayed_.data() + (address - reinterpret_cast<uintptr_t>(replayed_.data())) % ALIGNMENT;
        std::copy(value.begin(), value.end(), aligned);
        if (!replay_->is_lost()) return aligned;
        capture_.end();
        fail(replay_->first_difference().value_or("the native kernel keeps reading a volatile value"));
    }

    // Ends the native run. `stopped_by` is the function that it is about to call and not return from, if any.
    void compare(const char* stopped_by) {
        unset_end(std::exchange(native_stack, 0));
        std::string native_text = capture_.end();
        Arguments& arguments = engine_.arguments();
        std::optional<Overlap> overlap = arguments.overlap();
        if (overlap && overlap->certain) fail(overlap->message);

        std::string notes = overlap ? "\n" + overlap->message : "";
        std::set<std::pair<size_t, bool>> noted;
        for (const Stray& stray : arguments.strays()) {
            if (stray.write && !native_writes_.get(stray.address).stored) fail(arguments.describe(stray));
            if (noted.emplace(stray.connection, stray.write).second) notes += "\n" + arguments.describe(stray);
        }

        if (std::optional<std::string> fault = ram_bounds_.fault(arguments)) fail(*fault);

        auto is_settled = [&](uintptr_t address) { return replay_ && replay_->covers_writes(address); };
        MemoryComparison memory(model_, arguments, native_writes_, is_settled);
        std::optional<std::string> difference = compare_ends(stopped_by);
        bool is_precise = !stopped_by || !model_.imprecise_traps;
        if (!difference && is_precise && replay_) difference = replay_->first_difference();
        if (!difference && !stopped_by && model_.result) {
            difference = compare_values("return", *model_.result, result_.data(), result_slot_);
        }
        if (is_precise) {
            if (!difference) difference = memory.first_difference();
            if (!difference) difference = first_stream_difference();
            if (!difference) difference = first_text_difference(native_text);
        }
        if (difference) fail(*difference + notes + ram_bounds_.notes(arguments));

        if (overlap && !std::exchange(warned_of_overlap_, true)) append("warnings", overlap->message);
        for (const Stray& stray : arguments.strays()) {
            if (warned_.emplace(stray.connection, stray.write).second) append("warnings", arguments.describe(stray));
        }
        if (replay_ && !arguments.trace().is_complete() && !std::exchange(warned_of_trace_, true)) {
            append("warnings", "there were too many volatile accesses to compare their order, so only their outcome was compared");
        }
        memory.adopt_hardware();
        forget_unset();
        if (stopped_by) {
            append("trap", outcome_->message);
        } else {
            std::copy(result_.begin(), result_.end(), static_cast<uint8_t*>(result_slot_));
        }
        show_text();
        // `abort` would lose it.
        if (stopped_by) std::fflush(stdout);
        progress_->phase = Progress::SOFTWARE;
    }

private:
    void run_hardware(void** slots) {
        regions_.clear();
        for (size_t index = 0; index < model_.connections.size; index++) {
            bool argument = index < model_.argument_count;
            void* address = argument ? slots[index] : shared_[index - model_.argument_count];
            // C lets a kernel cast `const` away.
            regions_.push_back({address, model_.connections[index].bytes, true});
            if (is_queue(model_.connections[index])) regions_.back() = contents_of(address);
        }
        slots_ = slots;
        result_slot_ = model_.result ? slots[model_.argument_count] : nullptr;
        offered_ = regions_;
        if (model_.processes == Processes::STAGES && !lead_.offer(offered_) && changes_.empty()) return;
        std::vector<rhls_change> changes;
        for (const auto& [cycle, change] : changes_) changes.push_back({cycle, change.address, change.value.data(), change.value.size()});
        rhls_call call{offered_.data(), offered_.size(), result_.data(), max_cycles_, 0, changes.data(), changes.size()};
        outcome_ = &engine_.call(call, Extents::DECLARED);
        changes_.clear();
        shown_ = outcome_->printed;
        // Not sooner: `exit` must get to it before it destroys the statics that Verilator has made by now.
        if (has_waveform_ && progress_->calls == 1) close_waveform_at_end();
        if (model_.processes == Processes::STAGES && progress_->calls == 1) warn_of_surplus_at_end();
        progress_->cycles += outcome_->cycles;
        for (size_t queue = 0; queue < outcome_->fills.size(); queue++) {
            append("fills", std::to_string(queue) + " " + std::to_string(outcome_->fills[queue]));
        }
        if (outcome_->status == RHLS_SETUP) fail(outcome_->message);

        Arguments& arguments = engine_.arguments();
        std::string clue = arguments.strays().empty() ? "" : arguments.describe(arguments.strays().back());
        std::string message = outcome_->message;
        if (outcome_->status == RHLS_CYCLE_LIMIT) message += "; if it needs more, raise `--max-cycles`";
        bool has_ended = outcome_->status == RHLS_DONE || (outcome_->status == RHLS_TRAP && !is_hardware_only(message));
        if (!has_ended) fail(clue.empty() ? message : message + "\n" + clue);

        if (model_.processes == Processes::STAGES) lead_.collect(*outcome_);
        if (outcome_->status == RHLS_TRAP) clue = "the hardware trapped: " + outcome_->message;
        std::snprintf(progress_->clue, sizeof progress_->clue, "%s", clue.c_str());
    }

    // Whether the hardware has its own copy of what the native kernel has at `address`.
    bool is_own(uintptr_t address) const {
        // A process has a stack of its own, but may use the kernel's variables.
        uintptr_t stack_end = __rhls_scheduler.running ? unset_stack_end : reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
        if ((address >= stack_end && address < native_stack) || NativeProcesses::is_on_stack(address)) return true;
        for (const std::ostream* console : {&std::cout, &std::cerr}) {
            if (address - reinterpret_cast<uintptr_t>(console) < sizeof *console) return true;
        }
        for (auto [start, bytes] : blocks_) {
            if (address - start < bytes) return true;
        }
        return address - reinterpret_cast<uintptr_t>(result_slot_) < result_.size() || statics_.contains(address);
    }

    // Processes have no order among them.
    std::optional<std::string> first_text_difference(const std::string& native_text) {
        if (model_.processes != Processes::NONE || model_.omits_text) shown_ = native_text;
        if (model_.omits_text) return std::nullopt;
        if (model_.processes == Processes::NONE) return compare_text(outcome_->printed, native_text);
        if (model_.processes == Processes::STAGES) return lead_.compare_text(native_text);
        return compare_text(sorted_lines(outcome_->printed), sorted_lines(native_text));
    }

    std::optional<std::string> first_stream_difference() {
        for (size_t index = 0; index < model_.argument_count; index++) {
            const Connection& stream = model_.connections[index];
            if (!is_queue(stream)) continue;
            rhls_region native = contents_of(slots_[index]);
            bool is_ahead = model_.processes == Processes::STAGES;
            auto found = is_ahead ? lead_.compare(index, native) : compare_streams(stream, outcome_->streams[index], native);
            if (found) return found;
        }
        return std::nullopt;
    }

    std::optional<std::string> compare_ends(const char* stopped_by) const {
        if ((outcome_->status == RHLS_TRAP) == (stopped_by != nullptr)) return std::nullopt;
        if (stopped_by) return "the native kernel called " + ticked(stopped_by) + ", but the hardware returned";
        return "the native kernel returned, but the hardware trapped: " + outcome_->message;
    }

    // What the call has handed to the program is an input of the next, and the same for both sides.
    void forget_unset() const {
        auto forget = [](const void* address, size_t bytes) { unset_fill(reinterpret_cast<uintptr_t>(address), bytes, 0); };
        forget(result_slot_, result_.size());
        native_writes_.each([](uintptr_t address, const NativeWrite& write) {
            if (write.stored) *unset_shadow(address) = 0;
        });
        for (auto [start, bytes] : blocks_) unset_fill(start, bytes, 0);
        for (size_t index = 0; index < model_.argument_count; index++) {
            if (!is_queue(model_.connections[index])) continue;
            // Earlier calls have left their values set.
            rhls_region values = contents_of(slots_[index]);
            size_t earlier = std::min(regions_[index].bytes, values.bytes);
            forget(static_cast<uint8_t*>(values.address) + earlier, values.bytes - earlier);
        }
    }

    void show_text() const { std::fwrite(shown_.data(), 1, shown_.size(), stdout); }

    // Each message ends with a zero byte.
    void append(const char* name, const std::string& message) const {
        std::string text = progress_ ? "call " + std::to_string(progress_->calls) + ": " + message : message;
        if (FILE* file = std::fopen((report_ + "/" + name).c_str(), "a")) {
            std::fwrite(text.c_str(), 1, text.size() + 1, file);
            std::fclose(file);
        }
    }

    [[noreturn]] void fail(const std::string& message) const {
        show_text();
        stop(message + outcome_->note);
    }

    [[noreturn]] void stop(const std::string& message) const {
        append("failure", message);
        std::fflush(nullptr);
        std::quick_exit(1);
    }

    const Model& model_ = *__rhls_cosim_model;
    const bool has_waveform_ = std::getenv("RHLS_COSIM_WAVEFORM") != nullptr;
    std::string report_;
    uint64_t max_cycles_;
    Engine engine_;
    Progress* progress_ = nullptr;
    bool listed_ = false;
    std::vector<void*> shared_;
    Statics statics_;
    NativeProcesses processes_{model_, __rhls_cosim_native};
    Lead lead_{model_};
    RamBounds ram_bounds_{model_};
    std::set<std::pair<size_t, bool>> warned_;
    bool warned_of_overlap_ = false, warned_of_trace_ = false;
    Capture capture_;
    // There is one module, so threads take turns. A function run by `exit` may call the kernel again.
    std::recursive_mutex mutex_;

    struct Change {
        void* address;
        std::vector<uint8_t> value;
    };
    // For the next call, by cycle.
    std::multimap<uint64_t, Change> changes_;

    // The current call.
    std::optional<Replay> replay_;
    std::vector<uint8_t> replayed_;
    std::vector<rhls_region> regions_;
    // What the hardware has yet to see of them. The engine refers to these until the next call.
    std::vector<rhls_region> offered_;
    std::vector<uint8_t> result_;
    void** slots_ = nullptr;
    void* result_slot_ = nullptr;
    const Outcome* outcome_ = nullptr;
    std::string shown_;
    ByteMap<NativeWrite> native_writes_;
    std::vector<std::pair<uintptr_t, size_t>> blocks_;
};

// Never destroyed: the program's own destructors may call the kernel.
Cosimulation& cosimulation() {
    static Cosimulation* instance = new Cosimulation;
    return *instance;
}

// Reads the settings before `main` can change the environment.
const Cosimulation& at_start = cosimulation();

void warn_of_surplus_at_end() {
    std::atexit([] { cosimulation().warn_of_surplus(); });
}

void close_waveform_at_end() {
    static constexpr auto close = [] { cosimulation().close_waveform(); };
    std::atexit(close);
    std::at_quick_exit(close);
    for (int crash : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) {
        auto handler = std::signal(crash, [](int number) {
            std::signal(number, SIG_DFL);
            close();
            std::raise(number);
        });
        // The program's own handler stays.
        if (handler != SIG_DFL) std::signal(crash, handler);
    }
}

}  // namespace
}  // namespace rhls

extern "C" {

void __rhls_cosim_call(void** slots) {
    // A recursive call is part of the outer one.
    if (rhls::native_stack) return __rhls_cosim_native(slots);
    int error = errno;
    rhls::cosimulation().call(slots);
    errno = error;
}

void __rhls_cosim_store(void* address, uint64_t bytes, uint32_t stored) {
    if (rhls::native_stack) rhls::cosimulation().record(reinterpret_cast<uintptr_t>(address), bytes, rhls::Stored(stored), nullptr);
}

void __rhls_cosim_volatile_store(void* address, uint64_t bytes, uint32_t stored, const uint8_t* value) {
    if (rhls::native_stack) rhls::cosimulation().record(reinterpret_cast<uintptr_t>(address), bytes, rhls::Stored(stored), value);
}

const void* __rhls_cosim_volatile_load(const uint8_t* address, uint64_t bytes) {
    return rhls::native_stack ? rhls::cosimulation().replay_load(address, bytes) : address;
}

void __rhls_cosim_load(void* address, uint64_t bytes) {
    if (rhls::native_stack) rhls::cosimulation().record_load(reinterpret_cast<uintptr_t>(address), bytes);
}

void __rhls_cosim_store_text(char* to, const char* from, uint32_t append) {
    __rhls_cosim_store(append ? to + std::strlen(to) : to, std::strlen(from) + 1, rhls::BYTES);
}

void __rhls_cosim_block(void* address, uint64_t bytes) {
    if (rhls::native_stack) rhls::cosimulation().add_block(reinterpret_cast<uintptr_t>(address), bytes);
}

void __rhls_cosim_variable(void* address, uint64_t bytes) {
    rhls::cosimulation().add_variable(reinterpret_cast<uintptr_t>(address), bytes);
}

void __rhls_cosim_shared(void* address) { rhls::cosimulation().add_shared(address); }

void __rhls_cosim_private(uint8_t* address, uint64_t bytes, uint32_t is_constant) {
    rhls::cosimulation().add_private(address, bytes, is_constant);
}

// The test bench's `rhls_reset`.
void __rhls_cosim_reset() { rhls::cosimulation().reset(); }

// Its `rhls_change_at`.
void __rhls_cosim_change_at(unsigned long long cycle, void* address, const uint8_t* value, size_t bytes) {
    rhls::cosimulation().add_change(cycle, address, value, bytes);
}

void __rhls_cosim_stop(const char* function) {
    if (rhls::native_stack) rhls::cosimulation().compare(function);
}

void __rhls_starved() { rhls::cosimulation().starve(); }

// Stands in for `malloc`, so that what the simulator has freed does not show. As in an ordinary build, a block is zero if
// the program gets it for the first time, and not if it has had it before.
void* __rhls_cosim_malloc(size_t bytes) {
    static auto* mutex = new std::mutex;
    static auto* used = new std::unordered_set<void*>;
    void* block = std::calloc(1, bytes);
    std::lock_guard<std::mutex> lock(*mutex);
    if (block && !used->insert(block).second) std::memset(block, 0xa5, bytes);
    return block;
}
}
