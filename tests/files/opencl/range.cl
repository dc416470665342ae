// RUN: cargo rhls cosim %s %S/inputs/range_main.c --top brighten

__constant uchar4 lift = (uchar4)(10, 20, 30, 0);

__kernel void brighten(__global uchar4 *pixels, __global int *group_sums, float gain) {
    size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    uchar4 pixel = add_sat(pixels[at], lift);
    pixel.w = convert_uchar_sat_rte(gain * pixel.w);
    pixels[at] = pixel.zyxw;
    atomic_add(&group_sums[get_group_id(0)], pixel.x * (int)get_local_id(0));
}
