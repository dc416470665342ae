// Streams, as Vitis spells them.
#ifndef RHLS_HLS_STREAM_H
#define RHLS_HLS_STREAM_H

#include "rhls.h"

namespace hls {

// A stream that holds at least DEPTH values in hardware, and any number in software.
template <class T, int DEPTH = 0>
class stream : public stream<T, 0> {
public:
    constexpr stream(const char * = nullptr) : stream<T, 0>(typename stream<T, 0>::slots{DEPTH}) {}
};

template <class T>
class stream<T, 0> {
public:
    using value_type = T;

    constexpr stream(const char * = nullptr) : stream(slots{0}) {}
    stream(const stream &) = delete;
    stream &operator=(const stream &) = delete;

    void write(const T &value) {
        bytes copy = *reinterpret_cast<const bytes *>(__builtin_addressof(value));
        __rhls_stream_write(&__rhls_queue, &copy, sizeof(T));
    }

    T read() {
        bytes copy;
        __rhls_stream_read(&__rhls_queue, &copy, sizeof(T));
        return *reinterpret_cast<T *>(&copy);
    }

    void read(T &value) { value = read(); }
    void operator<<(const T &value) { write(value); }
    void operator>>(T &value) { read(value); }

    bool empty() const { return __rhls_stream_empty(&__rhls_queue); }
    // Only an argument or a stream between processes can be full, and only in hardware.
    bool full() const { return __rhls_stream_full(&__rhls_queue); }

    bool read_nb(T &value) {
        if (empty()) return false;
        read(value);
        return true;
    }

    bool write_nb(const T &value) {
        if (full()) return false;
        write(value);
        return true;
    }

    // A kernel cannot ask this of an argument.
    __SIZE_TYPE__ size() const { return __rhls_stream_length(&__rhls_queue, sizeof(T)); }

protected:
    struct slots {
        __SIZE_TYPE__ count;
    };

    constexpr stream(slots depth) : __rhls_queue{nullptr, 0, 0, 0, depth.count}, __rhls_element(nullptr) {
        if (!__builtin_is_constant_evaluated()) __rhls_stream_open(&__rhls_queue, depth.count);
    }

private:
    struct alignas(T) [[gnu::may_alias]] bytes {
        unsigned char all[sizeof(T)];
    };

    struct __rhls_queue __rhls_queue;
    T *__rhls_element;
};

}  // namespace hls

#endif
