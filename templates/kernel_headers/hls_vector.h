// Short vectors whose lanes work side by side, with the interface that Vitis HLS documents.
#ifndef RHLS_HLS_VECTOR_H
#define RHLS_HLS_VECTOR_H

#include <array>
#include <cassert>
#include <cstddef>
#include <initializer_list>

#include "rhls/number.h"

#define RHLS_EACH_LANE _Pragma("clang loop unroll(full)") for (size_t __lane = 0; __lane < _N; __lane++)

namespace hls {

// It is aligned to the largest power of two that divides its size.
template <class _T, size_t _N> class alignas(sizeof(_T) * _N & -(sizeof(_T) * _N)) vector {
    static_assert(_N > 0, "a vector needs a lane");
    _T data[_N];

    // For integers a tree, which is as deep as the logarithm of the lanes. Other types may round or saturate at each
    // step, so they go from the first lane to the last.
    template <size_t _From, size_t _Count, class _F> RHLS_OPERATOR _T __reduce(_F __join) const {
        if constexpr (_Count == 1) {
            return data[_From];
        } else if constexpr (__is_integral(_T)) {
            return __join(__reduce<_From, _Count / 2>(__join), __reduce<_From + _Count / 2, _Count - _Count / 2>(__join));
        } else {
            _T __result = data[0];
            RHLS_EACH_LANE if (__lane > 0) __result = __join(__result, data[__lane]);
            return __result;
        }
    }

public:
    using value_type = _T;
    using size_type = size_t;

    vector() = default;
    template <class _U> requires(__is_convertible(const _U&, _T)) RHLS_OPERATOR vector(const _U& __each) {
        RHLS_EACH_LANE data[__lane] = __each;
    }
    RHLS_OPERATOR vector(const std::array<_T, _N>& __lanes) { RHLS_EACH_LANE data[__lane] = __lanes[__lane]; }
    RHLS_OPERATOR vector(std::initializer_list<_T> __lanes) {
        if (__lanes.size() != _N) __builtin_abort();  // The list must have a value for each lane.
        RHLS_EACH_LANE data[__lane] = __lanes.begin()[__lane];
    }

    RHLS_OPERATOR static size_t size() { return _N; }
    RHLS_OPERATOR _T& operator[](size_t __lane) { return data[__lane]; }
    RHLS_OPERATOR const _T& operator[](size_t __lane) const { return data[__lane]; }
    RHLS_OPERATOR _T* begin() { return data; }
    RHLS_OPERATOR _T* end() { return data + _N; }
    RHLS_OPERATOR const _T* begin() const { return data; }
    RHLS_OPERATOR const _T* end() const { return data + _N; }

#define RHLS_LANE_BY_LANE(op)                                                                           \
    RHLS_OPERATOR vector& operator op##=(const vector& __other) {                                       \
        RHLS_EACH_LANE data[__lane] op##= __other.data[__lane];                                         \
        return *this;                                                                                   \
    }                                                                                                   \
    RHLS_OPERATOR friend vector operator op(const vector& __a, const vector& __b) {                     \
        vector __result = __a;                                                                          \
        return __result op##= __b;                                                                      \
    }
    RHLS_LANE_BY_LANE(+)
    RHLS_LANE_BY_LANE(-)
    RHLS_LANE_BY_LANE(*)
    RHLS_LANE_BY_LANE(/)
    RHLS_LANE_BY_LANE(%)
    RHLS_LANE_BY_LANE(&)
    RHLS_LANE_BY_LANE(|)
    RHLS_LANE_BY_LANE(^)
    RHLS_LANE_BY_LANE(<<)
    RHLS_LANE_BY_LANE(>>)
#undef RHLS_LANE_BY_LANE

    RHLS_OPERATOR vector& operator++() {
        RHLS_EACH_LANE ++data[__lane];
        return *this;
    }
    RHLS_OPERATOR vector& operator--() {
        RHLS_EACH_LANE --data[__lane];
        return *this;
    }
    RHLS_OPERATOR vector operator++(int) {
        vector __before = *this;
        ++*this;
        return __before;
    }
    RHLS_OPERATOR vector operator--(int) {
        vector __before = *this;
        --*this;
        return __before;
    }

    RHLS_OPERATOR friend bool operator==(const vector& __a, const vector& __b) {
        bool __same = true;
        RHLS_EACH_LANE __same &= __a.data[__lane] == __b.data[__lane];
        return __same;
    }
    // The first lane that differs decides, and a NaN differs from everything.
    RHLS_OPERATOR friend bool operator<(const vector& __a, const vector& __b) {
        bool __less = false, __same = true;
        RHLS_EACH_LANE {
            __less |= __same & (__a.data[__lane] < __b.data[__lane]);
            __same &= __a.data[__lane] == __b.data[__lane];
        }
        return __less;
    }
    RHLS_OPERATOR friend bool operator>(const vector& __a, const vector& __b) { return __b < __a; }
    RHLS_OPERATOR friend bool operator<=(const vector& __a, const vector& __b) { return (__a < __b) | (__a == __b); }
    RHLS_OPERATOR friend bool operator>=(const vector& __a, const vector& __b) { return __b <= __a; }

#define RHLS_REDUCTION(name, op)                                                                        \
    RHLS_OPERATOR _T name() const {                                                                     \
        return __reduce<0, _N>([](_T __a, _T __b) __attribute__((always_inline, nodebug)) { return _T(__a op##= __b); }); \
    }
    RHLS_REDUCTION(reduce_add, +)
    RHLS_REDUCTION(reduce_mult, *)
    RHLS_REDUCTION(reduce_and, &)
    RHLS_REDUCTION(reduce_or, |)
    RHLS_REDUCTION(reduce_xor, ^)
#undef RHLS_REDUCTION
};

}  // namespace hls

#undef RHLS_EACH_LANE

#endif
