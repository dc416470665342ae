// A stream of arrays, with the interface that Vitis HLS documents. Each lock has a copy of its block.
#ifndef RHLS_HLS_STREAMOFBLOCKS_H
#define RHLS_HLS_STREAMOFBLOCKS_H

#include <type_traits>

#include "hls_stream.h"

namespace hls {

// It is a stream of the blocks' elements, since a queue as wide as a block could be very large.
template <class _Block, int _Depth = 2> class stream_of_blocks {
public:
    using __element = std::remove_all_extents_t<_Block>;
    static constexpr int __length = sizeof(_Block) / sizeof(__element);
    stream<__element, _Depth * __length> __elements;

    constexpr stream_of_blocks(const char* = nullptr) {}
    bool empty() const { return __elements.empty(); }
    bool full() const { return __elements.full(); }
};

template <class _Block> class read_lock {
    using _Stream = stream_of_blocks<_Block>;
    _Block __block;

public:
    template <int _Depth> explicit read_lock(stream_of_blocks<_Block, _Depth>& __from) {
        for (int __at = 0; __at < _Stream::__length; __at++) {
            reinterpret_cast<typename _Stream::__element*>(__block)[__at] = __from.__elements.read();
        }
    }
    read_lock(const read_lock&) = delete;
    operator _Block&() { return __block; }
};

template <class _Block> class write_lock {
    using _Stream = stream_of_blocks<_Block>;
    stream<typename _Stream::__element>& __to;
    _Block __block;

public:
    template <int _Depth> explicit write_lock(stream_of_blocks<_Block, _Depth>& __stream) : __to(__stream.__elements) {}
    write_lock(const write_lock&) = delete;
    ~write_lock() {
        for (int __at = 0; __at < _Stream::__length; __at++) {
            __to.write(reinterpret_cast<typename _Stream::__element*>(__block)[__at]);
        }
    }
    operator _Block&() { return __block; }
};

}  // namespace hls

#endif
