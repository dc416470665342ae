// The tasks of Vitis HLS. Each is a process that calls its function for ever, from the first call of the kernel on.
#ifndef RHLS_HLS_TASK_H
#define RHLS_HLS_TASK_H

#include <cstdio>
#include <type_traits>

#include "hls_stream.h"
#include "hls_streamofblocks.h"

#define hls_thread_local thread_local
#define HLS_TASK hls_thread_local hls::task
#define HLS_TASK_STREAM hls_thread_local hls::stream
#define HLS_TASK_STREAM_OF_BLOCKS hls_thread_local hls::stream_of_blocks
#define HLS_TASK_MERGE hls_thread_local hls::merge
#define HLS_TASK_SPLIT hls_thread_local hls::split

// In software all tasks run on one thread, so each finds its copy of a `thread_local` variable by its number. The
// compiler knows this function by name.
extern "C" [[gnu::used]] inline void* __rhls_task_copy(void* __original, char* __copies, __SIZE_TYPE__ __bytes) noexcept {
    constexpr unsigned __most_tasks = 64;
    unsigned __number = __rhls_process_number();
    if (__number > __most_tasks) __builtin_abort();
    return __number == 0 ? __original : __copies + (__number - 1) * __bytes;
}

namespace hls {

class task {
    // A task outlasts the call, so it keeps a copy of each argument that it cannot change.
    template <class _P> struct __held { _P __value; };
    template <class _T> struct __held<const _T&> {
        typename std::conditional<__is_constructible(_T, const _T&), _T, const _T&>::type __value;
    };

    template <class _Round> static void __call(void* __round) { (*static_cast<_Round*>(__round))(); }

    template <class _F, class... _H> [[gnu::always_inline, gnu::nodebug]] void __start(_F __function, _H... __arguments) {
        auto __round = [=]() mutable { __function(__arguments.__value...); };
        __rhls_process_task(__call<decltype(__round)>, &__round, sizeof __round, this);
    }

public:
    task() = default;

    template <class _F, class... _A> [[gnu::always_inline, gnu::nodebug]] task(_F __function, _A&&... __arguments) {
        (*this)(__function, static_cast<_A&&>(__arguments)...);
    }

    template <class _R, class... _P, class... _A>
    [[gnu::always_inline, gnu::nodebug]] void operator()(_R (*__function)(_P...), _A&&... __arguments) {
        __start(__function, __held<_P>{static_cast<_P>(__arguments)}...);
    }

    // The parameters of a lambda are not known, so it gets streams and arrays by reference, and all else by value.
    template <class _F, class... _A> [[gnu::always_inline, gnu::nodebug]] void operator()(_F __function, _A&&... __arguments) {
        __start(__function, __held<typename std::conditional<__is_constructible(typename std::remove_reference<_A>::type, _A),
                                                             typename std::remove_reference<_A>::type, _A>::type>{__arguments}...);
    }
};

}  // namespace hls

#endif
