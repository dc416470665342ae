// The channels of Vitis HLS that have several ports at one end.
#ifndef RHLS_HLS_NP_CHANNEL_H
#define RHLS_HLS_NP_CHANNEL_H

#include "hls_stream.h"

namespace hls {

// Each use of `__one` goes to the next of `__many`.
template <class _T, unsigned _PORTS, unsigned _DEPTH> class __in_turn {
protected:
    // A stream starts with its queue.
    __in_turn(void* __one, void* __many) {
        __rhls_stream_route(static_cast<__rhls_queue*>(__one), __many, sizeof(stream<_T>), _PORTS, _DEPTH, &__route);
    }

private:
    struct __rhls_route __route;
};

template <class _T, unsigned _PORTS> struct __split_ports {
    stream<_T> in, out[_PORTS];
};

template <class _T, unsigned _PORTS> struct __merge_ports {
    stream<_T> in[_PORTS], out;
};

// All the ports are one stream. In hardware, tasks get a queue each.
template <class _T, unsigned _DEPTH> struct __any_port : stream<_T, _DEPTH> {
    stream<_T>& operator[](__SIZE_TYPE__) {
        __rhls_stream_balance(this);
        return *this;
    }
};

template <class _T, unsigned _DEPTH> struct __balanced {
    union {
        __any_port<_T, _DEPTH> in{}, out;
    };
    constexpr __balanced(const char* = nullptr) {}
};

namespace split {

template <class _T, unsigned _PORTS, unsigned _ONE_DEPTH = 2, unsigned _EACH_DEPTH = 0>
struct round_robin : __split_ports<_T, _PORTS>, __in_turn<_T, _PORTS, _ONE_DEPTH + _EACH_DEPTH> {
    round_robin(const char* = nullptr) : __in_turn<_T, _PORTS, _ONE_DEPTH + _EACH_DEPTH>(&this->in, this->out) {}
};

template <class _T, unsigned _PORTS, unsigned _DEPTH = 2> using load_balance = __balanced<_T, _DEPTH>;

}  // namespace split

namespace merge {

template <class _T, unsigned _PORTS, unsigned _ONE_DEPTH = 2, unsigned _EACH_DEPTH = 0>
struct round_robin : __merge_ports<_T, _PORTS>, __in_turn<_T, _PORTS, _ONE_DEPTH + _EACH_DEPTH> {
    round_robin(const char* = nullptr) : __in_turn<_T, _PORTS, _ONE_DEPTH + _EACH_DEPTH>(&this->out, this->in) {}
};

template <class _T, unsigned _PORTS, unsigned _DEPTH = 2> using load_balance = __balanced<_T, _DEPTH>;

}  // namespace merge
}  // namespace hls

#endif
