// Gives the line of the last check that fails.
#define CHECK(condition) if (!(condition)) *failed = __LINE__
#define SAME(a, b) CHECK(all((a) == (b)))

__kernel void f(__global int *failed) {
    SAME(min((int4)(1, -7, 3, 9), 2), (int4)(1, -7, 2, 2));
    SAME(clamp((float2)(-1.0f, 0.5f), 0.0f, 1.0f), (float2)(0.0f, 0.5f));
    CHECK(max(1u, UINT_MAX) == UINT_MAX && abs(INT_MIN) == 0x80000000u && abs((char)-128) == 128);
    CHECK(abs_diff(INT_MIN, INT_MAX) == UINT_MAX && hadd(INT_MAX, INT_MAX) == INT_MAX && rhadd(-1, -2) == -1);
    SAME(add_sat((uchar2)(200, 1), (uchar2)(100, 2)), (uchar2)(255, 3));
    CHECK(sub_sat(LONG_MIN, 1l) == LONG_MIN && sub_sat(1ul, 2ul) == 0 && add_sat(ULONG_MAX, 1ul) == ULONG_MAX);
    CHECK(mul_hi(ULONG_MAX, ULONG_MAX) == ULONG_MAX - 1 && mul_hi(-2, 3) == -1 && mad24(3, 4, 5) == 17);
    CHECK(clz((char)1) == 7 && clz(0u) == 32 && ctz((short)0) == 16 && popcount((char)-1) == 8);
    CHECK(rotate((char)-127, (char)1) == 3 && rotate(5u, 32u) == 5 && upsample((char)-1, (uchar)2) == -254);

    CHECK(sqrt(9.0f) == 3 && sqrt(2.0) == M_SQRT2 && native_rsqrt(4.0f) == 0.5f && pown(2.0f, 3) == 8);
    SAME(fmax(floor((float3)(1.5f, -1.5f, NAN)), -9.0f), (float3)(1, -2, -9));
    CHECK(mix(2.0f, 4.0f, 0.5f) == 3 && step(1.0f, 1.0f) == 1 && smoothstep(0.0f, 2.0f, 1.0f) == 0.5f);
    CHECK(dot((float4)(1, 2, 3, 4), (float4)(1)) == 10 && distance((float2)(4, 6), (float2)(1, 2)) == 5);
    SAME(cross((float4)(1, 0, 0, 7), (float4)(0, 1, 0, 7)), (float4)(0, 0, 1, 0));
    SAME(normalize((float2)(0, -3)), (float2)(0, -1));

    CHECK(isnan(NAN) == 1 && any((int2)(0, -1)) && !all((int2)(1, -1)) && select(1, 2, 1) == 2);
    SAME(isless((float2)(1, 3), (float2)(2)), (int2)(-1, 0));
    SAME(select((int2)(1), (int2)(2), (uint2)(1, 0x80000000)), (int2)(1, 2));
    CHECK(bitselect(0x0f, 0xf0, 0x3c) == 0x33 && bitselect(1.0f, -2.0f, -0.0f) == -1);

    SAME(convert_uchar4_sat((int4)(-1, 7, 256, 255)), (uchar4)(0, 7, 255, 255));
    SAME(convert_int4_sat_rte((float4)(2.5f, 3e9f, -3e9f, NAN)), (int4)(2, INT_MAX, INT_MIN, 0));
    CHECK(convert_int_rtn(-0.5f) == -1 && convert_long_rte(LONG_MAX) == LONG_MAX && convert_int_sat(UINT_MAX) == INT_MAX);
    CHECK(convert_float(3) == 3 && as_uint(1.0f) == 0x3f800000);

    short words[6] = {1, 2, 3, 4, 5, 6};
    vstore3(vload3(1, words) * (short)2, 0, words);
    CHECK(words[0] == 8 && words[2] == 12 && words[3] == 4);
    __local int counter;
    counter = 5;
    CHECK(atomic_add(&counter, 2) == 5 && atomic_cmpxchg(&counter, 7, 1) == 7 && atomic_inc(&counter) == 1);
    mem_fence(CLK_LOCAL_MEM_FENCE);
}
