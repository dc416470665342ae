// A memory port that is used by explicit requests, with the interface that Vitis HLS documents.
#ifndef RHLS_HLS_BURST_MAXI_H
#define RHLS_HLS_BURST_MAXI_H

#include <cstddef>

#include "ap_int.h"

namespace __rhls {

// The requests of one direction that still have transfers left. Breaking their rules is a trap.
class Requests {
    static constexpr int __most = 8, __bits = 96;
    // A shift register, so that the places that a kernel never fills are seen to be constant.
    // The alignment is that of the newest LLVM, so that an older clang has the same layout.
    alignas(16) Unsigned<__most * __bits> __later = 0;
    unsigned __waiting = 0, __left = 0;
    size_t __offset = 0;

public:
    RHLS_OPERATOR void add(size_t __start, unsigned __count) {
        if (__left == 0) {
            __offset = __start, __left = __count;
        } else if (__count != 0) {
            if (__waiting == __most) __builtin_abort();  // Too many requests are open.
            __later |= (decltype(__later)(__start) << 32 | decltype(__later)(__count)) << __bits * __waiting++;
        }
    }

    // The offset of the next transfer.
    RHLS_OPERATOR size_t next(size_t __bytes) {
        if (__left == 0) __builtin_abort();  // No request covers this transfer.
        size_t __now = __offset;
        __offset += __bytes;
        if (--__left == 0 && __waiting != 0) {
            __left = unsigned(__later), __offset = size_t(__later >> 32);
            __later >>= __bits, __waiting--;
        }
        return __now;
    }
};

struct Port {
    Requests __reads, __writes;
};

}  // namespace __rhls

namespace hls {

// The front end knows the name of the first field, and takes such an argument for the pointer that it was made from.
template <class _T> class burst_maxi {
public:
    using pointer = _T*;
    const pointer __rhls_base;

    RHLS_OPERATOR burst_maxi(pointer __memory) : __rhls_base(__memory), __port(&__own) {}
    // For a kernel's argument. An object that points into itself would stay in a RAM.
    RHLS_OPERATOR burst_maxi(pointer __memory, __rhls::Port&& __outside) : __rhls_base(__memory), __port(&__outside) {}
    // Copies share their requests.
    RHLS_OPERATOR burst_maxi(const burst_maxi& __other) : __rhls_base(__other.__rhls_base), __port(__other.__port) {}

    RHLS_OPERATOR void read_request(size_t __first, unsigned __count) { __port->__reads.add(__first * sizeof(_T), __count); }
    RHLS_OPERATOR void write_request(size_t __first, unsigned __count) { __port->__writes.add(__first * sizeof(_T), __count); }
    template <class _U> RHLS_OPERATOR void read_request_unaligned(size_t __byte, unsigned __count) {
        __port->__reads.add(__byte, __count);
    }
    template <class _U> RHLS_OPERATOR void write_request_unaligned(size_t __byte, unsigned __count) {
        __port->__writes.add(__byte, __count);
    }

    RHLS_OPERATOR _T read() { return *pointer(__at(__port->__reads.next(sizeof(_T)))); }
    RHLS_OPERATOR void write(const _T& __value) { *pointer(__at(__port->__writes.next(sizeof(_T)))) = __value; }
    RHLS_OPERATOR void write(const _T& __value, ap_int<sizeof(_T)> __enables) {
        char* __to = __at(__port->__writes.next(sizeof(_T)));
        for (size_t __byte = 0; __byte < sizeof(_T); __byte++) {
            if (__enables[__byte]) __to[__byte] = reinterpret_cast<const char*>(&__value)[__byte];
        }
    }
    template <class _U> RHLS_OPERATOR _U read() {
        _U __value;
        __builtin_memcpy(&__value, __at(__port->__reads.next(sizeof(_U))), sizeof(_U));
        return __value;
    }
    template <class _U> RHLS_OPERATOR void write(const std::type_identity_t<_U>& __value) {
        __builtin_memcpy(__at(__port->__writes.next(sizeof(_U))), &__value, sizeof(_U));
    }
    // A memory port keeps its accesses in order, and the call ends only when all have been answered.
    RHLS_OPERATOR void write_response() {}

private:
    __rhls::Port __own, *const __port;

    RHLS_OPERATOR char* __at(size_t __offset) const { return (char*)__rhls_base + __offset; }
};

}  // namespace hls

#endif
