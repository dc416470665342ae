// The complex numbers of Vitis HLS. Unlike those of `std::complex`, their parts can be assigned, as in `z.real() = 1`.
#ifndef RHLS_HLS_X_COMPLEX_H
#define RHLS_HLS_X_COMPLEX_H

#include "ap_fixed.h"

namespace hls {

// A result has the type of the left operand, to which the right one is converted first.
template <class _T> class x_complex {
    // Ports are named after these.
    _T re, im;

public:
    using MULT_RT = x_complex;

    x_complex() = default;
    RHLS_OPERATOR x_complex(const _T& __real_part, const _T& __imaginary_part = _T(0)) : re(__real_part), im(__imaginary_part) {}
    RHLS_OPERATOR x_complex(const std::complex<_T>& __z) : re(__z.real()), im(__z.imag()) {}
    template <class _U> RHLS_OPERATOR x_complex(const x_complex<_U>& __z) : re(__z.real()), im(__z.imag()) {}
    RHLS_OPERATOR x_complex& operator=(const _T& __x) { return *this = x_complex(__x); }

    RHLS_OPERATOR _T real() const { return re; }
    RHLS_OPERATOR _T imag() const { return im; }
    RHLS_OPERATOR _T& real() { return re; }
    RHLS_OPERATOR _T& imag() { return im; }
    RHLS_OPERATOR void real(const _T& __x) { re = __x; }
    RHLS_OPERATOR void imag(const _T& __x) { im = __x; }
    RHLS_OPERATOR std::complex<_T> to_std_complex() const { return {re, im}; }
    RHLS_OPERATOR operator std::complex<_T>() const { return {re, im}; }

    RHLS_OPERATOR x_complex operator-() const { return x_complex(-re, -im); }
    RHLS_OPERATOR x_complex operator+(const _T& __x) const { return x_complex(re + __x, im); }
    RHLS_OPERATOR x_complex operator-(const _T& __x) const { return x_complex(re - __x, im); }
    RHLS_OPERATOR x_complex operator*(const _T& __x) const { return x_complex(re * __x, im * __x); }
    RHLS_OPERATOR x_complex operator/(const _T& __x) const { return x_complex(re / __x, im / __x); }
    RHLS_OPERATOR friend x_complex operator*(const _T& __x, const x_complex& __z) { return __z * __x; }

    template <class _U> RHLS_OPERATOR x_complex operator+(const x_complex<_U>& __other) const {
        x_complex __z = __other;
        return x_complex(re + __z.re, im + __z.im);
    }
    template <class _U> RHLS_OPERATOR x_complex operator-(const x_complex<_U>& __other) const {
        x_complex __z = __other;
        return x_complex(re - __z.re, im - __z.im);
    }
    // Each of the four products is stored in a `_T` before the sums, which `std::complex` does not do.
    template <class _U> RHLS_OPERATOR x_complex operator*(const x_complex<_U>& __other) const {
        x_complex __z = __other;
        return x_complex(_T(re * __z.re) - _T(im * __z.im), _T(re * __z.im) + _T(im * __z.re));
    }
    template <class _U> RHLS_OPERATOR x_complex operator/(const x_complex<_U>& __other) const {
        x_complex __divisor = __other;
        x_complex __conjugate(__divisor.re, -__divisor.im);
        return *this * __conjugate / (__conjugate * __divisor).re;
    }

#define RHLS_ASSIGNING(op)                                                                                      \
    RHLS_OPERATOR x_complex& operator op##=(const _T& __x) { return *this = *this op __x; }                     \
    template <class _U> RHLS_OPERATOR x_complex& operator op##=(const x_complex<_U>& __z) { return *this = *this op __z; }
    RHLS_ASSIGNING(+)
    RHLS_ASSIGNING(-)
    RHLS_ASSIGNING(*)
    RHLS_ASSIGNING(/)
#undef RHLS_ASSIGNING

    RHLS_OPERATOR friend bool operator==(const x_complex& __a, const x_complex& __b) { return __a.re == __b.re && __a.im == __b.im; }

    RHLS_TEXT(friend std::ostream& operator<<(std::ostream& __out, const x_complex& __z) {
        return __z.im > 0 ? __out << __z.re << " + j*" << __z.im : __out << __z.re << " - j*" << _T(-__z.im);
    })
};

template <class _T> RHLS_OPERATOR _T x_real(const x_complex<_T>& __z) { return __z.real(); }
template <class _T> RHLS_OPERATOR _T x_imag(const x_complex<_T>& __z) { return __z.imag(); }
template <class _T> RHLS_OPERATOR x_complex<_T> x_neg(const x_complex<_T>& __z) { return -__z; }
template <class _T> RHLS_OPERATOR x_complex<_T> x_conj(const x_complex<_T>& __z) { return x_complex<_T>(__z.real(), -__z.imag()); }
// The square of the magnitude.
template <class _T> RHLS_OPERATOR x_complex<_T> x_conj_sq(const x_complex<_T>& __z) {
    return x_complex<_T>(__z.real() * __z.real() + __z.imag() * __z.imag());
}
// The greatest number below 1, since the format may not have 1.
template <int _W, int _I> RHLS_OPERATOR void set_to_one(x_complex<ap_fixed<_W, _I>>& __z) {
    __z = __rhls::with_bits<ap_fixed<_W, _I>>(__rhls::ones<_W>(_W - _I));
}

}  // namespace hls

#endif
