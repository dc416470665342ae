// Lengths neither overflow nor vanish, and powers have OpenCL's special cases.
// RUN: cargo rhls cosim %s %S/inputs/geometry_main.c --top measure --clock-mhz 20

__kernel void measure(__global const float2 *point, int exponent, __global float *out) {
    out[0] = length(*point);
    out[1] = normalize(*point).y;
    out[2] = pown(-1.0f, exponent);
    out[3] = powr(point->y, 0.0f);
}
