// Accepts the fences of Vitis HLS, with a warning: a kernel's own accesses keep their meaning without them.
#ifndef RHLS_HLS_FENCE_H
#define RHLS_HLS_FENCE_H

namespace hls {

template <class... _T>
[[deprecated("rhls ignores a fence, so others may see accesses of different ports in any order")]]
inline void fence(const _T&...) {}

}  // namespace hls

#endif
