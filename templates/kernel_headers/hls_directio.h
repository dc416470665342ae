// The direct ports of Vitis HLS. In software each is a queue, so in hardware each is a stream port: only a handshake keeps
// every value, as software does.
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

#define RHLS_DIRECT_PORT(name, kind) \
    template <class _T> using name [[deprecated("rhls makes this a stream port, with a handshake")]] = directio<_T, int(mode::kind)>;
RHLS_DIRECT_PORT(ap_hs, hs)
RHLS_DIRECT_PORT(ap_vld, vld)
RHLS_DIRECT_PORT(ap_ack, ack)
RHLS_DIRECT_PORT(ap_none, none)
#undef RHLS_DIRECT_PORT

}  // namespace hls

#endif
