// The window and the line buffer of Vivado HLS's video library. Row 0 is the top, and column 0 is the left.
#ifndef RHLS_HLS_VIDEO_H
#define RHLS_HLS_VIDEO_H

#include "ap_axi_sdata.h"
#include "hls_math.h"
#include "hls_stream.h"

typedef ap_uint<32> HLS_SIZE_T;

#define RHLS_EACH(index, count) _Pragma("clang loop unroll(full)") for (int index = 0; index < (count); index++)

namespace hls {

// A shift leaves the row or the column that it vacates as it was.
template <int _Rows, int _Columns, class _Pixel> class Window {
public:
    _Pixel val[_Rows][_Columns];

    RHLS_OPERATOR _Pixel& getval(int __row, int __column) { return val[__row][__column]; }
    RHLS_OPERATOR _Pixel& operator()(int __row, int __column) { return val[__row][__column]; }
    RHLS_OPERATOR const _Pixel& getval(int __row, int __column) const { return val[__row][__column]; }
    RHLS_OPERATOR const _Pixel& operator()(int __row, int __column) const { return val[__row][__column]; }

    RHLS_OPERATOR void shift_pixels_left() { RHLS_EACH(__to, _Columns - 1) __copy_column(__to, __to + 1); }
    RHLS_OPERATOR void shift_pixels_right() { RHLS_EACH(__done, _Columns - 1) __copy_column(_Columns - 1 - __done, _Columns - 2 - __done); }
    RHLS_OPERATOR void shift_pixels_up() { RHLS_EACH(__to, _Rows - 1) insert_row(val[__to + 1], __to); }
    RHLS_OPERATOR void shift_pixels_down() { RHLS_EACH(__done, _Rows - 1) insert_row(val[_Rows - 2 - __done], _Rows - 1 - __done); }

    RHLS_OPERATOR void insert_pixel(_Pixel __pixel, int __row, int __column) { val[__row][__column] = __pixel; }
    RHLS_OPERATOR void insert_row(const _Pixel* __pixels, int __row) { RHLS_EACH(__at, _Columns) val[__row][__at] = __pixels[__at]; }
    RHLS_OPERATOR void insert_col(const _Pixel* __pixels, int __column) { RHLS_EACH(__at, _Rows) val[__at][__column] = __pixels[__at]; }
    RHLS_OPERATOR void insert_top_row(const _Pixel* __pixels) { insert_row(__pixels, 0); }
    RHLS_OPERATOR void insert_bottom_row(const _Pixel* __pixels) { insert_row(__pixels, _Rows - 1); }
    RHLS_OPERATOR void insert_left_col(const _Pixel* __pixels) { insert_col(__pixels, 0); }
    RHLS_OPERATOR void insert_right_col(const _Pixel* __pixels) { insert_col(__pixels, _Columns - 1); }

    // The older names. Those that insert count from the bottom right, so each fills the opposite edge.
    RHLS_OPERATOR void shift_left() { shift_pixels_left(); }
    RHLS_OPERATOR void shift_right() { shift_pixels_right(); }
    RHLS_OPERATOR void shift_up() { shift_pixels_up(); }
    RHLS_OPERATOR void shift_down() { shift_pixels_down(); }
    RHLS_OPERATOR void insert(_Pixel __pixel, int __row, int __column) { insert_pixel(__pixel, __row, __column); }
    RHLS_OPERATOR void insert_top(const _Pixel* __pixels) { insert_bottom_row(__pixels); }
    RHLS_OPERATOR void insert_bottom(const _Pixel* __pixels) { insert_top_row(__pixels); }
    RHLS_OPERATOR void insert_left(const _Pixel* __pixels) { insert_right_col(__pixels); }
    RHLS_OPERATOR void insert_right(const _Pixel* __pixels) { insert_left_col(__pixels); }

private:
    RHLS_OPERATOR void __copy_column(int __to, int __from) { RHLS_EACH(__row, _Rows) val[__row][__to] = val[__row][__from]; }
};

// A shift moves one column. The last parameter chooses a layout in Vivado HLS, and means nothing here.
template <int _Rows, int _Columns, class _Pixel, int = 0> class LineBuffer {
    // With rows of a power of two and a masked column, finding an element's RAM takes no division.
    static constexpr int __stride = 1 << (32 - __builtin_clz((_Columns - 1) | 1));

public:
    _Pixel val[_Rows][__stride];

    // Each row gets a RAM, so that a whole column is read in one cycle.
    LineBuffer() {
#pragma HLS array_partition variable = val complete dim = 1
    }

    RHLS_OPERATOR _Pixel& getval(int __row, int __column) { return val[__row][__column & (__stride - 1)]; }
    RHLS_OPERATOR const _Pixel& getval(int __row, int __column) const { return val[__row][__column & (__stride - 1)]; }
    RHLS_OPERATOR _Pixel& operator()(int __row, int __column) { return getval(__row, __column); }
    RHLS_OPERATOR const _Pixel& operator()(int __row, int __column) const { return getval(__row, __column); }
    RHLS_OPERATOR void get_col(_Pixel* __pixels, int __column) const { RHLS_EACH(__row, _Rows) __pixels[__row] = getval(__row, __column); }

    RHLS_OPERATOR void shift_pixels_up(int __column) { RHLS_EACH(__to, _Rows - 1) getval(__to, __column) = getval(__to + 1, __column); }
    RHLS_OPERATOR void shift_pixels_down(int __column) {
        RHLS_EACH(__done, _Rows - 1) getval(_Rows - 1 - __done, __column) = getval(_Rows - 2 - __done, __column);
    }
    RHLS_OPERATOR void insert_top_row(_Pixel __pixel, int __column) { getval(0, __column) = __pixel; }
    RHLS_OPERATOR void insert_bottom_row(_Pixel __pixel, int __column) { getval(_Rows - 1, __column) = __pixel; }

    // The older names. Those that insert count from the bottom, so each fills the opposite edge.
    RHLS_OPERATOR void shift_up(int __column) { shift_pixels_up(__column); }
    RHLS_OPERATOR void shift_down(int __column) { shift_pixels_down(__column); }
    RHLS_OPERATOR void insert_top(_Pixel __pixel, int __column) { insert_bottom_row(__pixel, __column); }
    RHLS_OPERATOR void insert_bottom(_Pixel __pixel, int __column) { insert_top_row(__pixel, __column); }
};

}  // namespace hls

#undef RHLS_EACH

#endif
