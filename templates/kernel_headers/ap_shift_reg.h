// The shift register of Vitis HLS. Place 0 has the newest value.
#ifndef RHLS_AP_SHIFT_REG_H
#define RHLS_AP_SHIFT_REG_H

#include <cassert>

#include "rhls/number.h"

template <class _Element, unsigned _Depth = 32> class ap_shift_reg {
    static_assert(_Depth > 0, "a shift register needs a place");
    _Element __values[_Depth] = {};

public:
    RHLS_OPERATOR ap_shift_reg(const char* = nullptr) {}

    RHLS_OPERATOR _Element read(unsigned __place = _Depth - 1) const { return __values[__place]; }

    // Gives what was at `__place` before the shift.
    RHLS_OPERATOR _Element shift(_Element __newest, unsigned __place = _Depth - 1, bool __enable = true) {
        _Element __before = read(__place);
        if (__enable) {
#pragma clang loop unroll(full)
            for (unsigned __to = _Depth - 1; __to > 0; __to--) __values[__to] = __values[__to - 1];
            __values[0] = __newest;
        }
        return __before;
    }
};

#endif
