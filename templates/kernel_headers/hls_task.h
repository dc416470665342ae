// The tasks of Vitis HLS, for networks in which values only flow forwards. The compiler refuses any other.
//
// A task calls its function for as long as its first stream has values. In hardware that is a loop that runs beside
// the others, and whose test waits until a value comes or the code before it has ended.
#ifndef RHLS_HLS_TASK_H
#define RHLS_HLS_TASK_H

#include <cstdio>
#include <type_traits>

#include "hls_stream.h"

// The compiler lets a task that is declared so run in every call, and not only in the first.
#define hls_thread_local thread_local

// In software all tasks run on one thread, so each finds its copy of a `thread_local` variable by its number. The
// compiler knows these functions by name.
extern "C" {

inline unsigned __rhls_running_task, __rhls_numbered_tasks;

inline unsigned __rhls_task_begin(unsigned* __number) noexcept {
    if (*__number == 0) *__number = ++__rhls_numbered_tasks;
    unsigned __outer = __rhls_running_task;
    __rhls_running_task = *__number;
    return __outer;
}

inline void __rhls_task_end(unsigned __outer) noexcept { __rhls_running_task = __outer; }

[[gnu::used]] inline void* __rhls_task_copy(void* __original, char* __copies, __SIZE_TYPE__ __bytes) noexcept {
    constexpr unsigned __most_tasks = 64;
    if (__rhls_running_task > __most_tasks) __builtin_abort();
    return __rhls_running_task == 0 ? __original : __copies + (__rhls_running_task - 1) * __bytes;
}
}

namespace hls {

class task {
    // It starts as zero in static storage. Constructing the task again, in the next call, must leave it alone.
    unsigned __number;

    template <class _T> static std::true_type __is_stream(const stream<_T, 0>*);
    static std::false_type __is_stream(...);

    template <class _First, class... _Rest>
    [[gnu::always_inline, gnu::nodebug]] static bool __is_starved(_First& __first, _Rest&... __rest) {
        if constexpr (decltype(__is_stream(&__first))::value) {
            return __first.empty();
        } else {
            static_assert(sizeof...(_Rest) > 0, "a task needs a stream to read");
            return __is_starved(__rest...);
        }
    }

public:
#define RHLS_TASK \
    [[gnu::always_inline, gnu::nodebug, deprecated("rhls runs a task here, until its first stream is empty")]]
    task() = default;
    template <class _F, class... _A> RHLS_TASK task(_F __function, _A&&... __arguments) {
        unsigned __outer = __rhls_task_begin(&__number);
        while (!__is_starved(__arguments...)) __function(__arguments...);
        __rhls_task_end(__outer);
    }
    template <class _F, class... _A> RHLS_TASK void operator()(_F __function, _A&&... __arguments) {
        unsigned __outer = __rhls_task_begin(&__number);
        while (!__is_starved(__arguments...)) __function(__arguments...);
        __rhls_task_end(__outer);
    }
#undef RHLS_TASK
};

}  // namespace hls

#endif
