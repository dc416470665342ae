// One transfer of an AXI4-Stream with its side channels, with the interface that Vitis HLS documents.
#ifndef RHLS_AP_AXI_SDATA_H
#define RHLS_AP_AXI_SDATA_H

#include <climits>
#include <cstddef>
#if __has_include(<complex>)
#include <complex>
#endif

#include "ap_int.h"
#include "hls_stream.h"

#define AXIS_ENABLE_DATA 0b00000001
#define AXIS_ENABLE_DEST 0b00000010
#define AXIS_ENABLE_ID 0b00000100
#define AXIS_ENABLE_KEEP 0b00001000
#define AXIS_ENABLE_LAST 0b00010000
#define AXIS_ENABLE_STRB 0b00100000
#define AXIS_ENABLE_USER 0b01000000
#define AXIS_ENABLE_ALL 0b01111111
#define AXIS_DISABLE_ALL 0b00000000

namespace __rhls {

// A signal that the stream does not have. It takes no room, and what is written to it is dropped.
template <int _Which> struct Absent {
    template <class _T> RHLS_OPERATOR Absent& operator=(const _T&) { return *this; }
};

template <class _T> constexpr int payload_bits = 8 * sizeof(_T);
template <Ours _T> constexpr int payload_bits<_T> = _T::width;
template <> inline constexpr int payload_bits<void> = 8;

}  // namespace __rhls

namespace hls {

template <class _T, size_t _User = 0, size_t _Id = 0, size_t _Dest = 0,
          uint8_t _Enabled = AXIS_ENABLE_KEEP | AXIS_ENABLE_LAST | AXIS_ENABLE_STRB, bool _Strict = true>
struct axis {
    static constexpr int __bytes = (__rhls::payload_bits<_T> + 7) / 8;

#define RHLS_SIGNAL(name, flag, is_present, ...)                                                        \
    using __##name##_type = std::conditional_t<bool(is_present), __VA_ARGS__, __rhls::Absent<flag>>;    \
    [[no_unique_address]] __##name##_type name;                                                         \
    RHLS_OPERATOR __##name##_type get_##name() const { return name; }                                   \
    RHLS_OPERATOR void set_##name(const __##name##_type& __value) { name = __value; }
    RHLS_SIGNAL(data, AXIS_ENABLE_DATA, !std::is_void_v<_T>, _T)
    RHLS_SIGNAL(keep, AXIS_ENABLE_KEEP, _Enabled & AXIS_ENABLE_KEEP, ap_uint<__bytes>)
    RHLS_SIGNAL(strb, AXIS_ENABLE_STRB, _Enabled & AXIS_ENABLE_STRB, ap_uint<__bytes>)
    RHLS_SIGNAL(user, AXIS_ENABLE_USER, _User, ap_uint<_User>)
    RHLS_SIGNAL(last, AXIS_ENABLE_LAST, _Enabled & AXIS_ENABLE_LAST, ap_uint<1>)
    RHLS_SIGNAL(id, AXIS_ENABLE_ID, _Id, ap_uint<_Id>)
    RHLS_SIGNAL(dest, AXIS_ENABLE_DEST, _Dest, ap_uint<_Dest>)
#undef RHLS_SIGNAL
};

template <class _T, uint8_t _Enabled = AXIS_ENABLE_DATA, bool _Strict = true>
using axis_data = axis<_T, 0, 0, 0, _Enabled | AXIS_ENABLE_DATA, _Strict>;
template <size_t _User, uint8_t _Enabled = AXIS_ENABLE_USER, bool _Strict = true>
using axis_user = axis<void, _User, 0, 0, _Enabled | AXIS_ENABLE_USER, _Strict>;

}  // namespace hls

template <size_t _Data, size_t _User = 0, size_t _Id = 0, size_t _Dest = 0,
          uint8_t _Enabled = AXIS_ENABLE_KEEP | AXIS_ENABLE_LAST | AXIS_ENABLE_STRB, bool _Strict = true>
using ap_axis = hls::axis<ap_int<_Data>, _User, _Id, _Dest, _Enabled, _Strict>;
template <size_t _Data, size_t _User = 0, size_t _Id = 0, size_t _Dest = 0,
          uint8_t _Enabled = AXIS_ENABLE_KEEP | AXIS_ENABLE_LAST | AXIS_ENABLE_STRB, bool _Strict = true>
using ap_axiu = hls::axis<ap_uint<_Data>, _User, _Id, _Dest, _Enabled, _Strict>;
template <size_t _Data, size_t _User = 0, size_t _Id = 0, size_t _Dest = 0>
using qdma_axis = hls::axis<ap_uint<_Data>, _User, _Id, _Dest, AXIS_ENABLE_KEEP | AXIS_ENABLE_LAST>;

#endif
