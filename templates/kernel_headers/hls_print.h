// Printing from a kernel, under the name that Vitis HLS gives it.
#ifndef RHLS_HLS_PRINT_H
#define RHLS_HLS_PRINT_H

#include <cstdio>

namespace hls {

template <class... _T> [[gnu::always_inline, gnu::nodebug]] inline void print(const char* __format, _T... __values) {
    std::printf("HLS_PRINT: ");
    std::printf(__format, __values...);
}

}  // namespace hls

#endif
