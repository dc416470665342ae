// The tasks of Vitis HLS, for networks in which values only flow forwards. The compiler refuses any other.
//
// A task calls its function for as long as its first stream has values. In hardware that is a loop that runs beside
// the others, and whose test waits until a value comes or the code before it has ended.
#ifndef RHLS_HLS_TASK_H
#define RHLS_HLS_TASK_H

#include <cstdio>
#include <type_traits>

#include "hls_stream.h"

// Each call of the kernel builds the network anew.
#define hls_thread_local

namespace hls {

class task {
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
#define RHLS_TASK                                                                                                    \
    [[gnu::always_inline, gnu::nodebug,                                                                              \
      deprecated("rhls runs a task here, until its first stream is empty: make that an input, and keep state in "  \
                 "`static` variables")]]
    task() = default;
    template <class _F, class... _A> RHLS_TASK task(_F __function, _A&&... __arguments) {
        while (!__is_starved(__arguments...)) __function(__arguments...);
    }
    template <class _F, class... _A> RHLS_TASK void operator()(_F __function, _A&&... __arguments) {
        while (!__is_starved(__arguments...)) __function(__arguments...);
    }
#undef RHLS_TASK
};

}  // namespace hls

#endif
