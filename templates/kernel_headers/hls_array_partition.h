// Reads several elements of an array as a vector. rhls takes no promise that they lie in different banks.
#ifndef RHLS_HLS_ARRAY_PARTITION_H
#define RHLS_HLS_ARRAY_PARTITION_H

#include "hls_vector.h"

namespace hls {

template <class _T, size_t _N> RHLS_OPERATOR vector<_T, _N> gather(const _T* __array, const vector<size_t, _N>& __at) {
    vector<_T, _N> __found;
#pragma clang loop unroll(full)
    for (size_t __lane = 0; __lane < _N; __lane++) __found[__lane] = __array[__at[__lane]];
    return __found;
}

}  // namespace hls

#endif
