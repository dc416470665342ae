// The fences of Vitis HLS. Each orders all accesses of ports and streams, which includes those that it names.
#ifndef RHLS_HLS_FENCE_H
#define RHLS_HLS_FENCE_H

#include <initializer_list>

namespace hls {

// One of the variables in the braces of a half fence.
struct __fenced {
    template <class _T>
    __fenced(const volatile _T&) {}
};

// At least `_Delay` cycles lie between the accesses before it and those after it.
template <unsigned _Delay = 1, class... _T>
inline void fence(const _T&...) {
    unsigned __cycle = 0;
    do {
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
    } while (++__cycle < _Delay);
}

template <unsigned _Delay = 1>
inline void fence(std::initializer_list<__fenced>, std::initializer_list<__fenced>) {
    fence<_Delay>();
}

}  // namespace hls

#endif
