// The direct ports of Vitis HLS. In software each is a queue. The front end gives an argument the protocol of its type.
#ifndef RHLS_HLS_DIRECTIO_H
#define RHLS_HLS_DIRECTIO_H

// Vitis's header brings this in, and test benches count on it.
#if __has_include(<vector>)
#include <vector>
#endif

#include "hls_stream.h"

namespace hls {

enum class mode : int { hs, vld, ack, none };

template <class _T, int _MODE = int(mode::hs)> class directio : public stream<_T> {
public:
    constexpr directio(const char* = nullptr) {}
    bool valid() const { return !this->empty(); }
    bool ready() const { return !this->full(); }
};

template <class _T> using ap_hs = directio<_T, int(mode::hs)>;
template <class _T> using ap_vld = directio<_T, int(mode::vld)>;
template <class _T> using ap_ack = directio<_T, int(mode::ack)>;
template <class _T> using ap_none = directio<_T, int(mode::none)>;

}  // namespace hls

#endif
