// IR that an OpenCL compiler made and optimised for 32-bit and 64-bit devices.
// RUN: for target in spir spir64; do \
// RUN:   clang-22 -target $target -cl-std=CL1.2 -O2 -g -c -emit-llvm %s -o $target.bc; \
// RUN:   cargo rhls synth $target.bc -o %t | FileCheck %s; \
// RUN: done
// RUN: cargo rhls cosim spir.bc %S/inputs/spir_main.c --top shade

// CHECK: module shade
// CHECK: levels
// CHECK: global_size_0 {{.*}}64-bit input
// CHECK-NEXT: global_size_1 {{.*}}64-bit input
// CHECK-NOT: global_size_2
__constant int bias[2] = {-3, 200};

__kernel void shade(__global const int *levels, __global float *out, float gain) {
    size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    int level = clamp(levels[at] + bias[get_global_id(1) & 1], 0, 255);
    out[at] = fmin(fabs(gain), (float)min((uint)level, 250u));
}
