// Keeps the native side of a kernel that goes on between calls: one that never returns, or one that has tasks.
#ifndef RHLS_SIM_NATIVE_PROCESSES_H
#define RHLS_SIM_NATIVE_PROCESSES_H

#include <cstring>
#include <vector>

#include "compare.h"
#include "rhls/processes.h"

namespace rhls {

// Each call may pass other streams, but a waiting process holds on to those of the first. So the kernel gets streams of
// this class, and each call lends them its values.
class NativeProcesses {
public:
    NativeProcesses(const Model& model, void (*kernel)(void**))
        : model_(model), kernel_(kernel), streams_(model.argument_count), values_(model.argument_count) {}

    static bool suits(const Model& model) { return model.free_running || model.processes == Processes::TASKS; }

    // Whether `address` is a local variable of a process.
    static bool is_on_stack(uintptr_t address) {
        auto holds = [&](const __rhls_process* process) {
            return address - reinterpret_cast<uintptr_t>(process->stack) < __RHLS_STACK_BYTES;
        };
        if (__rhls_scheduler.running && holds(__rhls_scheduler.running)) return true;
        for (const __rhls_process* process = __rhls_scheduler.first; process; process = process->next) {
            if (holds(process)) return true;
        }
        return false;
    }

    // Runs the kernel until it has returned or waits, and its processes until they all wait.
    void call(void** slots) {
        bool is_same = take_arguments(slots);
        if (!model_.free_running) {
            kernel_(slots_.data());
        } else if (!is_same || !is_running_) {
            __rhls_process_reset();
            is_running_ = true;
            __rhls_process_start(run_kernel, this, 0);
        }
        __rhls_scheduler.has_changed = true;
        __rhls_process_settle();
        give_back(slots);
    }

    void give_back(void** slots) {
        for (size_t index = 0; index < model_.argument_count; index++) {
            if (!is_queue(model_.connections[index])) continue;
            std::memcpy(slots[index], &streams_[index].queue, VALUES_BYTES);
            std::memset(&streams_[index].queue, 0, VALUES_BYTES);
        }
    }

    void reset() {
        __rhls_process_reset();
        is_running_ = false;
    }

private:
    // As `RHLS_STREAM` has it.
    struct Stream {
        __rhls_queue queue{};
        void* element = nullptr;
    };
    // The part of a queue that has its values.
    static constexpr size_t VALUES_BYTES = offsetof(__rhls_queue, slots);

    static void run_kernel(void* self) {
        NativeProcesses& processes = *static_cast<NativeProcesses*>(self);
        processes.kernel_(processes.slots_.data());
        processes.is_running_ = false;
    }

    // Says whether a waiting kernel can go on with them: it has the values and the addresses of the call that started it.
    bool take_arguments(void** slots) {
        std::vector<void*> taken(slots, slots + model_.argument_count + (model_.result ? 1 : 0));
        bool is_same = !slots_.empty();
        for (size_t index = 0; index < model_.argument_count; index++) {
            const Connection& argument = model_.connections[index];
            if (is_queue(argument)) {
                std::memcpy(&streams_[index].queue, slots[index], VALUES_BYTES);
                taken[index] = &streams_[index];
            } else if (argument.shape == Connection::VALUE) {
                const uint8_t* first = static_cast<const uint8_t*>(slots[index]);
                is_same = is_same && std::equal(values_[index].begin(), values_[index].end(), first);
                values_[index].assign(first, first + argument.type->size);
            } else {
                is_same = is_same && slots_[index] == slots[index];
            }
        }
        slots_ = taken;
        return is_same;
    }

    const Model& model_;
    void (*kernel_)(void**);
    std::vector<Stream> streams_;
    std::vector<std::vector<uint8_t>> values_;
    std::vector<void*> slots_;
    bool is_running_ = false;
};

}  // namespace rhls

#endif
