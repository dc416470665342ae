// RUN: not cargo rhls synth %s --top reverse -o %t 2>&1 | FileCheck %s

// One work-item after another would read `tile` before it is written.
void wait(void) {
    // CHECK: `barrier` is not supported
    // CHECK-NEXT: barrier.cl:[[@LINE+1]]
    barrier(CLK_LOCAL_MEM_FENCE);
}

__kernel void reverse(__global int *data) {
    __local int tile[8];
    tile[get_local_id(0)] = data[get_global_id(0)];
    wait();
    data[get_global_id(0)] = tile[7 - get_local_id(0)];
}
