/* The built-in functions of OpenCL C. rhls includes this in front of every .cl file. */
#pragma clang system_header
#pragma OPENCL FP_CONTRACT OFF

#define __kernel __kernel __attribute__((annotate("rhls-kernel")))
#define kernel __kernel
#define RHLS_MAY_ALIAS __attribute__((annotate("rhls-may-alias")))

/* Work-items. The loop that rhls puts around a kernel sets every dimension that the kernel asks about. */

#define __RHLS_COORDINATE(name, past_the_range)                                                                        \
    static __global size_t __rhls_##name##_0, __rhls_##name##_1, __rhls_##name##_2;                                    \
    static inline __attribute__((always_inline)) size_t get_##name(uint d) {                                           \
        return d == 0 ? __rhls_##name##_0 : d == 1 ? __rhls_##name##_1 : d == 2 ? __rhls_##name##_2 : past_the_range;  \
    }
__RHLS_COORDINATE(global_id, 0)
__RHLS_COORDINATE(global_size, 1)
__RHLS_COORDINATE(local_id, 0)
__RHLS_COORDINATE(local_size, 1)
__RHLS_COORDINATE(group_id, 0)
__RHLS_COORDINATE(num_groups, 1)
static inline size_t get_global_offset(uint d) { return 0; }

#define __RHLS_EACH_ITEM(d)                                                                                            \
    for (size_t __rhls_item##d = 0; __rhls_item##d < __rhls_global_size_##d##_given; __rhls_item##d++)                 \
        if (__rhls_global_id_##d = __rhls_item##d, __rhls_global_size_##d = __rhls_global_size_##d##_given, 1)

/* The last group is smaller if the local size does not divide the global one. A local size of 0 runs nothing. */
#define __RHLS_EACH_GROUP(d)                                                                                           \
    for (size_t __rhls_group##d = 0, __rhls_first##d = 0, __rhls_items##d;                                             \
         (__rhls_items##d = __rhls_lane_min(__rhls_global_size_##d##_given - __rhls_first##d,                          \
                                            __rhls_local_size_##d##_given)) != 0;                                      \
         __rhls_group##d++, __rhls_first##d += __rhls_items##d)

#define __RHLS_EACH_ITEM_IN_GROUP(d)                                                                                   \
    for (size_t __rhls_item##d = 0; __rhls_item##d < __rhls_items##d; __rhls_item##d++)                                \
        if (__rhls_global_id_##d = __rhls_first##d + __rhls_item##d,                                                   \
            __rhls_global_size_##d = __rhls_global_size_##d##_given, __rhls_local_id_##d = __rhls_item##d,             \
            __rhls_local_size_##d = __rhls_items##d, __rhls_group_id_##d = __rhls_group##d,                            \
            __rhls_num_groups_##d = (__rhls_global_size_##d##_given - 1) / __rhls_local_size_##d##_given + 1, 1)

/* rhls makes a function of each overload that a file calls, from one of two kinds of macro:
 *
 * __rhls_lane_NAME   gives one lane of the result from that lane of each argument;
 * __rhls_whole_NAME  is statements that set the result __rhls_r, which starts as 0. __RHLS_EACH(statement) repeats a
 *                    statement for each lane __rhls_i, and there __RHLS_LANE(x) is that lane of x.
 *
 * __rhls_R is the type of a lane of the result, and __rhls_true is what a true comparison gives. */

#define __rhls_bits(x) (8 * (int)sizeof(x))
#define __rhls_is_signed(T) ((T)-1 < 0)
#define __rhls_is_float(x) (__builtin_classify_type(x) == __builtin_classify_type(0.0f))
#define __rhls_unsigned(x) ((ulong)(x) & (~0ul >> (64 - __rhls_bits(x))))
#define __rhls_top_bit(x) ((int)(__rhls_unsigned(x) >> (__rhls_bits(x) - 1)))
#define __rhls_wide(x) ((_BitInt(128))(x))
#define __rhls_most ((__rhls_R)(~0ul >> (64 - __rhls_bits(__rhls_R) + __rhls_is_signed(__rhls_R))))
#define __rhls_least ((__rhls_R)~__rhls_most)
#define __rhls_libm(name, a, ...) __builtin_choose_expr(sizeof(a) == 4, __builtin_##name##f(a, ##__VA_ARGS__), __builtin_##name(a, ##__VA_ARGS__))

/* Common and integer functions. */

#define __rhls_lane_min(a, b) ((b) < (a) ? (b) : (a))
#define __rhls_lane_max(a, b) ((a) < (b) ? (b) : (a))
#define __rhls_lane_clamp(x, low, high) ((x) > (low) ? ((x) < (high) ? (x) : (high)) : (low))
#define __rhls_lane_abs(a) ((a) < 0 ? -(__rhls_R)(a) : (__rhls_R)(a))
#define __rhls_lane_abs_diff(a, b) ((a) < (b) ? (__rhls_R)(b) - (__rhls_R)(a) : (__rhls_R)(a) - (__rhls_R)(b))
#define __rhls_lane_add_sat(a, b) __rhls_lane_clamp(__rhls_wide(a) + (b), __rhls_least, __rhls_most)
#define __rhls_lane_sub_sat(a, b) __rhls_lane_clamp(__rhls_wide(a) - (b), __rhls_least, __rhls_most)
#define __rhls_lane_hadd(a, b) (((a) >> 1) + ((b) >> 1) + ((a) & (b) & 1))
#define __rhls_lane_rhadd(a, b) (((a) >> 1) + ((b) >> 1) + (((a) | (b)) & 1))
#define __rhls_lane_mul_hi(a, b) (__rhls_wide(a) * (b) >> __rhls_bits(a))
#define __rhls_lane_mad_hi(a, b, c) (__rhls_lane_mul_hi(a, b) + (c))
#define __rhls_lane_mul24(a, b) ((a) * (b))
#define __rhls_lane_mad24(a, b, c) ((a) * (b) + (c))
#define __rhls_lane_popcount(a) __builtin_popcountl(__rhls_unsigned(a))
#define __rhls_lane_clz(a) ((a) ? __builtin_clzl(__rhls_unsigned(a)) - (64 - __rhls_bits(a)) : __rhls_bits(a))
#define __rhls_lane_ctz(a) ((a) ? __builtin_ctzl(__rhls_unsigned(a)) : __rhls_bits(a))
#define __rhls_lane_rotate(a, n) (__rhls_unsigned(a) << ((n) & (__rhls_bits(a) - 1)) | __rhls_unsigned(a) >> (-(n) & (__rhls_bits(a) - 1)))
#define __rhls_lane_upsample(high, low) ((__rhls_R)(high) << __rhls_bits(low) | (low))

/* Floating point. */

#define __rhls_lane_mad(a, b, c) ((a) * (b) + (c))
#define __rhls_lane_mix(a, b, t) ((a) + ((b) - (a)) * (t))
#define __rhls_lane_step(edge, x) ((x) < (edge) ? 0 : 1)
#define __rhls_lane_smoothstep(low, high, x) ({ __rhls_R __rhls_t = __rhls_lane_clamp(((x) - (low)) / ((high) - (low)), 0, 1); __rhls_t * __rhls_t * (3 - 2 * __rhls_t); })
#define __rhls_lane_sign(x) ((x) > 0 ? 1 : (x) < 0 ? -1 : (x) == 0 ? (x) : 0)
#define __rhls_lane_degrees(x) ((x) * (__rhls_R)57.295779513082321)
#define __rhls_lane_radians(x) ((x) * (__rhls_R)0.017453292519943295)
#define __rhls_lane_divide(a, b) ((a) / (b))
#define __rhls_lane_recip(a) (1 / (a))
#define __rhls_lane_rsqrt(a) (1 / __rhls_libm(sqrt, a))
/* It is `exp(b * log(a))`, and so a NaN wherever that is one. */
#define __rhls_lane_powr(a, b) (!((a) >= 0) || (b) != (b) || ((a) == 1 ? __builtin_isinf(b) : (b) == 0 && ((a) == 0 || __builtin_isinf(a))) ? NAN : __rhls_libm(pow, __rhls_libm(fabs, a), b))
/* A `float` cannot tell whether a large exponent is odd. */
#define __rhls_lane_pown(a, n) __rhls_libm(copysign, __rhls_libm(pow, __rhls_libm(fabs, a), n), (n) & 1 ? (a) : 1)
#define __rhls_lane_exp10(a) __rhls_libm(pow, (__rhls_R)10, a)
#define __rhls_lane_acos(a) __rhls_libm(acos, a)
#define __rhls_lane_asin(a) __rhls_libm(asin, a)
#define __rhls_lane_atan(a) __rhls_libm(atan, a)
#define __rhls_lane_atan2(a, b) __rhls_libm(atan2, a, b)
#define __rhls_lane_cbrt(a) __rhls_libm(cbrt, a)
#define __rhls_lane_ceil(a) __rhls_libm(ceil, a)
#define __rhls_lane_copysign(a, b) __rhls_libm(copysign, a, b)
#define __rhls_lane_cos(a) __rhls_libm(cos, a)
#define __rhls_lane_cosh(a) __rhls_libm(cosh, a)
#define __rhls_lane_erf(a) __rhls_libm(erf, a)
#define __rhls_lane_exp(a) __rhls_libm(exp, a)
#define __rhls_lane_exp2(a) __rhls_libm(exp2, a)
#define __rhls_lane_expm1(a) __rhls_libm(expm1, a)
#define __rhls_lane_fabs(a) __rhls_libm(fabs, a)
#define __rhls_lane_floor(a) __rhls_libm(floor, a)
#define __rhls_lane_fma(a, b, c) __rhls_libm(fma, a, b, c)
#define __rhls_lane_fmax(a, b) __rhls_libm(fmax, a, b)
#define __rhls_lane_fmin(a, b) __rhls_libm(fmin, a, b)
#define __rhls_lane_fmod(a, b) __rhls_libm(fmod, a, b)
#define __rhls_lane_hypot(a, b) __rhls_libm(hypot, a, b)
#define __rhls_lane_ldexp(a, n) __rhls_libm(ldexp, a, n)
#define __rhls_lane_log(a) __rhls_libm(log, a)
#define __rhls_lane_log10(a) __rhls_libm(log10, a)
#define __rhls_lane_log1p(a) __rhls_libm(log1p, a)
#define __rhls_lane_log2(a) __rhls_libm(log2, a)
#define __rhls_lane_pow(a, b) __rhls_libm(pow, a, b)
#define __rhls_lane_rint(a) __rhls_libm(rint, a)
#define __rhls_lane_round(a) __rhls_libm(round, a)
#define __rhls_lane_sin(a) __rhls_libm(sin, a)
#define __rhls_lane_sinh(a) __rhls_libm(sinh, a)
#define __rhls_lane_sqrt(a) __rhls_libm(sqrt, a)
#define __rhls_lane_tan(a) __rhls_libm(tan, a)
#define __rhls_lane_tanh(a) __rhls_libm(tanh, a)
#define __rhls_lane_trunc(a) __rhls_libm(trunc, a)

/* Relations. */

#define __rhls_truth(condition) ((condition) ? __rhls_true : 0)
#define __rhls_lane_isequal(a, b) __rhls_truth((a) == (b))
#define __rhls_lane_isnotequal(a, b) __rhls_truth((a) != (b))
#define __rhls_lane_isgreater(a, b) __rhls_truth((a) > (b))
#define __rhls_lane_isgreaterequal(a, b) __rhls_truth((a) >= (b))
#define __rhls_lane_isless(a, b) __rhls_truth((a) < (b))
#define __rhls_lane_islessequal(a, b) __rhls_truth((a) <= (b))
#define __rhls_lane_isfinite(a) __rhls_truth(__builtin_isfinite(a))
#define __rhls_lane_isinf(a) __rhls_truth(__builtin_isinf(a))
#define __rhls_lane_isnan(a) __rhls_truth(__builtin_isnan(a))
#define __rhls_lane_signbit(a) __rhls_truth(__builtin_signbit(a))
#define __rhls_lane_select(a, b, c) ((__rhls_lanes > 1 ? __rhls_top_bit(c) : (c) != 0) ? (b) : (a))
#define __rhls_as_bits(x) __builtin_astype(x, __typeof__(__builtin_choose_expr(sizeof(x) == 1, (uchar)0, __builtin_choose_expr(sizeof(x) == 2, (ushort)0, __builtin_choose_expr(sizeof(x) == 4, 0u, 0ul)))))
#define __rhls_lane_bitselect(a, b, c) __builtin_astype((__typeof__(__rhls_as_bits(a)))((__rhls_as_bits(a) & ~__rhls_as_bits(c)) | (__rhls_as_bits(b) & __rhls_as_bits(c))), __rhls_R)
#define __rhls_whole_any(x) __RHLS_EACH(__rhls_r |= __RHLS_LANE(x) < 0)
#define __rhls_whole_all(x) __rhls_r = 1; __RHLS_EACH(__rhls_r &= __RHLS_LANE(x) < 0)

/* Conversions. A float at or past a limit saturates; the limit itself may have no exact float. */

#define __rhls_rounded(how, x) __builtin_choose_expr(__rhls_is_float(x), __rhls_libm(how, x), x)
#define __rhls_lane_convert_float(x) (x)
#define __rhls_lane_convert_float_rte(x) (x)
#define __rhls_lane_convert_int(x) (x)
#define __rhls_lane_convert_int_rtz(x) (x)
#define __rhls_lane_convert_int_rte(x) __rhls_rounded(rint, x)
#define __rhls_lane_convert_int_rtp(x) __rhls_rounded(ceil, x)
#define __rhls_lane_convert_int_rtn(x) __rhls_rounded(floor, x)
#define __rhls_lane_convert_int_sat(x) ((x) != (x) ? 0 : (x) >= __rhls_wide(__rhls_most) ? __rhls_most : (x) <= __rhls_wide(__rhls_least) ? __rhls_least : (__rhls_R)(x))
#define __rhls_lane_convert_int_sat_rtz(x) __rhls_lane_convert_int_sat(x)
#define __rhls_lane_convert_int_sat_rte(x) __rhls_lane_convert_int_sat(__rhls_rounded(rint, x))
#define __rhls_lane_convert_int_sat_rtp(x) __rhls_lane_convert_int_sat(__rhls_rounded(ceil, x))
#define __rhls_lane_convert_int_sat_rtn(x) __rhls_lane_convert_int_sat(__rhls_rounded(floor, x))

/* Geometry. */

#define __rhls_whole_dot(a, b) __RHLS_EACH(__rhls_r += __RHLS_LANE(a) * __RHLS_LANE(b))
/* A power of two that keeps the squares of the lanes from overflowing or vanishing. */
#define __rhls_scale_for(a)                                                                                            \
    __rhls_R __rhls_size = 0, __rhls_step = sizeof(__rhls_R) == 4 ? 0x1p90 : 0x1p600;                                  \
    __rhls_R __rhls_limit = sizeof(__rhls_R) == 4 ? 0x1p40 : 0x1p400;                                                  \
    __RHLS_EACH(__rhls_size = __rhls_libm(fmax, __rhls_libm(fabs, __RHLS_LANE(a)), __rhls_size))                       \
    __rhls_R __rhls_scale = __rhls_size > __rhls_limit ? 1 / __rhls_step : __rhls_size < 1 / __rhls_limit ? __rhls_step : 1;
#define __rhls_whole_length(a)                                                                                         \
    __rhls_scale_for(a) __rhls_whole_dot((a) * __rhls_scale, (a) * __rhls_scale)                                       \
    __rhls_r = __rhls_libm(sqrt, __rhls_r) * (__rhls_scale < 1 ? __rhls_step : __rhls_scale > 1 ? 1 / __rhls_step : 1)
#define __rhls_whole_distance(a, b) __rhls_whole_length(a - b)
/* If a lane is infinite, only such lanes count. */
#define __rhls_whole_normalize(a)                                                                                      \
    __rhls_scale_for(a) __rhls_R __rhls_sum = 0;                                                                       \
    __RHLS_EACH(__rhls_R __rhls_x = __RHLS_LANE(a) * __rhls_scale;                                                     \
                if (__builtin_isinf(__rhls_size) && __rhls_x == __rhls_x)                                              \
                    __rhls_x = __rhls_libm(copysign, (__rhls_R)!!__builtin_isinf(__rhls_x), __rhls_x);                 \
                __RHLS_LANE(__rhls_r) = __rhls_x; __rhls_sum += __rhls_x * __rhls_x)                                   \
    __rhls_r = __rhls_sum == 0 ? a : __rhls_r / __rhls_libm(sqrt, __rhls_sum)
#define __rhls_whole_cross(a, b) __rhls_r.xyz = a.yzx * b.zxy - a.zxy * b.yzx

/* Memory. With one work-item at a time, every operation is atomic and a fence has nothing to do. */

#define __rhls_whole_vload(offset, p) __RHLS_EACH(__rhls_r[__rhls_i] = p[offset * __rhls_lanes + __rhls_i])
#define __rhls_whole_vstore(data, offset, p) __RHLS_EACH(p[offset * __rhls_lanes + __rhls_i] = data[__rhls_i])
#define __rhls_whole_mem_fence(flags)
#define __rhls_whole_read_mem_fence(flags)
#define __rhls_whole_write_mem_fence(flags)
#define __rhls_whole_prefetch(p, count)
#define __rhls_update(p, value) __rhls_r = *(__rhls_R *)p; *(__rhls_R *)p = value
#define __rhls_whole_atomic_add(p, x) __rhls_update(p, __rhls_r + x)
#define __rhls_whole_atomic_sub(p, x) __rhls_update(p, __rhls_r - x)
#define __rhls_whole_atomic_inc(p) __rhls_update(p, __rhls_r + 1)
#define __rhls_whole_atomic_dec(p) __rhls_update(p, __rhls_r - 1)
#define __rhls_whole_atomic_min(p, x) __rhls_update(p, __rhls_lane_min(__rhls_r, x))
#define __rhls_whole_atomic_max(p, x) __rhls_update(p, __rhls_lane_max(__rhls_r, x))
#define __rhls_whole_atomic_and(p, x) __rhls_update(p, __rhls_r & x)
#define __rhls_whole_atomic_or(p, x) __rhls_update(p, __rhls_r | x)
#define __rhls_whole_atomic_xor(p, x) __rhls_update(p, __rhls_r ^ x)
#define __rhls_whole_atomic_xchg(p, x) __rhls_update(p, x)
#define __rhls_whole_atomic_cmpxchg(p, expected, x) __rhls_update(p, __rhls_r == expected ? x : __rhls_r)
