// Streams, as Vitis spells them.
#ifndef RHLS_HLS_STREAM_H
#define RHLS_HLS_STREAM_H

// Vitis's header brings these in, and test benches count on them. A target without a C++ library has no test bench.
#if __has_include(<string>) && !defined __RHLS_FEW_INCLUDES
#include <stdlib.h>

#include <array>
#include <cstring>
#include <iostream>
#include <limits>
#include <queue>
#include <sstream>
#include <string>
#endif

#include "rhls.h"

namespace hls {

// A stream that holds at least `_Depth` values in hardware, and any number in software.
template <class _Element, int _Depth = 0>
class stream : public stream<_Element, 0> {
public:
    constexpr stream(const char * = nullptr) : stream<_Element, 0>(typename stream<_Element, 0>::slots{_Depth}) {}
};

template <class _Element>
class stream<_Element, 0> {
public:
    using value_type = _Element;

    constexpr stream(const char * = nullptr) : stream(slots{0}) {}
    stream(const stream &) = delete;
    stream &operator=(const stream &) = delete;

    void write(const _Element &value) {
        bytes copy = *reinterpret_cast<const bytes *>(__builtin_addressof(value));
        __rhls_stream_write(&__rhls_queue, &copy, sizeof(_Element));
    }

    _Element read() {
        bytes copy;
        __rhls_stream_read(&__rhls_queue, &copy, sizeof(_Element));
        return *reinterpret_cast<_Element *>(&copy);
    }

    void read(_Element &value) { value = read(); }
    void operator<<(const _Element &value) { write(value); }
    void operator>>(_Element &value) { read(value); }

    bool empty() const { return __rhls_stream_empty(&__rhls_queue); }
    // Only an argument or a stream between processes can be full, and only in hardware.
    bool full() const { return __rhls_stream_full(&__rhls_queue); }

    bool read_nb(_Element &value) {
        if (empty()) return false;
        read(value);
        return true;
    }

    bool write_nb(const _Element &value) {
        if (full()) return false;
        write(value);
        return true;
    }

    bool exist() const { return !empty(); }
    void set_name(const char *) {}

    // A kernel cannot ask this of an argument.
    __SIZE_TYPE__ size() const { return __rhls_stream_length(&__rhls_queue, sizeof(_Element)); }

protected:
    struct slots {
        __SIZE_TYPE__ count;
    };

    constexpr stream(slots depth) : __rhls_queue{nullptr, 0, 0, 0, depth.count}, __rhls_element(nullptr) {
        if (!__builtin_is_constant_evaluated()) __rhls_stream_open(&__rhls_queue, depth.count);
    }

private:
    struct alignas(_Element) [[gnu::may_alias]] bytes {
        unsigned char all[sizeof(_Element)];
    };

    struct __rhls_queue __rhls_queue;
    _Element *__rhls_element;
};

}  // namespace hls

#endif
