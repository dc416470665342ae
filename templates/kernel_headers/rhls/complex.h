// `std::complex` of exact-width numbers. The library's own rounds at other steps than that of Vitis.
#ifndef RHLS_COMPLEX_H
#define RHLS_COMPLEX_H

#include "operators.h"

namespace std {

// `<complex>` would bring names such as `real` and `norm` to programs that never asked for them.
template <class _T> class complex;

template <__rhls::Ours _T> class complex<_T> {
  public:
    typedef _T value_type;

    RHLS_OPERATOR complex(const _T& __real_part = _T(), const _T& __imaginary_part = _T())
        : _M_real(__real_part), _M_imag(__imaginary_part) {}
    template <class _U> RHLS_OPERATOR complex(const complex<_U>& __z) : _M_real(__z.real()), _M_imag(__z.imag()) {}

    RHLS_OPERATOR const _T& real() const { return _M_real; }
    RHLS_OPERATOR const _T& imag() const { return _M_imag; }
    RHLS_OPERATOR void real(_T __x) { _M_real = __x; }
    RHLS_OPERATOR void imag(_T __x) { _M_imag = __x; }
    RHLS_OPERATOR complex __rep() const { return *this; }

    RHLS_OPERATOR complex& operator=(const _T& __x) { return __set(__x, _T()); }
    RHLS_OPERATOR complex& operator+=(const _T& __x) { return __set(_M_real + __x, _M_imag); }
    RHLS_OPERATOR complex& operator-=(const _T& __x) { return __set(_M_real - __x, _M_imag); }
    RHLS_OPERATOR complex& operator*=(const _T& __x) { return __set(_M_real * __x, _M_imag * __x); }
    RHLS_OPERATOR complex& operator/=(const _T& __x) { return __set(_M_real / __x, _M_imag / __x); }

    // An operand of another type is converted first.
    template <class _U> RHLS_OPERATOR complex& operator+=(const complex<_U>& __other) {
        complex __z = __other;
        return __set(_M_real + __z._M_real, _M_imag + __z._M_imag);
    }
    template <class _U> RHLS_OPERATOR complex& operator-=(const complex<_U>& __other) {
        complex __z = __other;
        return __set(_M_real - __z._M_real, _M_imag - __z._M_imag);
    }
    template <class _U> RHLS_OPERATOR complex& operator*=(const complex<_U>& __other) {
        complex __z = __other;
        return __set(_M_real * __z._M_real - _M_imag * __z._M_imag, _M_real * __z._M_imag + _M_imag * __z._M_real);
    }
    // Both sides are multiplied by the divisor's conjugate, and each product is stored in a `_T` before the division.
    template <class _U> RHLS_OPERATOR complex& operator/=(const complex<_U>& __other) {
        complex __divisor = __other;
        complex __conjugate(__divisor._M_real, -__divisor._M_imag);
        *this *= __conjugate;
        __divisor *= __conjugate;
        return *this /= __divisor._M_real;
    }

  private:
    RHLS_OPERATOR complex& __set(_T __real_part, _T __imaginary_part) {
        _M_real = __real_part;
        _M_imag = __imaginary_part;
        return *this;
    }

    // Ports are named after these, as they are for other complex numbers.
    _T _M_real, _M_imag;
};

}  // namespace std

#endif
