// Edge values of the built-in functions, from the OpenCL C specification. `failed` lists the lines that differ.
#define HOLDS(condition) if (!(condition) && failures < 16) failed[failures++] = __LINE__
// Equal, with the same sign of zero, or both NaN.
#define SAME(value, wanted) { double a = value, b = wanted; HOLDS(as_ulong(a) == as_ulong(b) || a != a && b != b); }
#define NEAR(value, wanted, ulps) \
  HOLDS(fabs((value) / (wanted) - 1) <= ulps * (sizeof(value) == 4 ? FLT_EPSILON : DBL_EPSILON))
#define ALL(comparison) HOLDS(all(comparison))
#define INF ((double)INFINITY)

#if ${part == 'integer'}
kernel void integer(global int *failed) {
  int failures = 0;
  HOLDS(abs(INT_MIN) == 0x80000000u && abs((char)-128) == 128 && abs(LONG_MIN) == 1ul << 63 && abs(~0u) == ~0u);
  HOLDS(abs_diff(INT_MIN, INT_MAX) == UINT_MAX && abs_diff((char)127, (char)-128) == 255 && abs_diff(1ul, 3ul) == 2);
  HOLDS(add_sat(INT_MAX, 1) == INT_MAX && add_sat(LONG_MIN, -1l) == LONG_MIN && add_sat(~0ul, 1ul) == ~0ul);
  HOLDS(sub_sat(0, INT_MIN) == INT_MAX && sub_sat(-1, INT_MIN) == INT_MAX && sub_sat(1u, 2u) == 0);
  ALL(add_sat((uchar3)(200, 1, 255), (uchar3)(56, 2, 0)) == (uchar3)(255, 3, 255));
  HOLDS(hadd(~0ul, ~0ul) == ~0ul && hadd(-1, -2) == -2 && rhadd(-1, -2) == -1 && rhadd(INT_MAX, INT_MAX) == INT_MAX);
  HOLDS(clz((char)0) == 8 && clz((short)-1) == 0 && clz(1ul) == 63 && popcount((char)-1) == 8);
  HOLDS(rotate((char)-127, (char)-1) == -64 && rotate(0x80000001u, 32u) == 0x80000001u && rotate(1l, 127l) == LONG_MIN);
  HOLDS(mul_hi(~0ul, ~0ul) == ~1ul && mul_hi(LONG_MIN, 2l) == -1 && mul_hi((ushort)65535, (ushort)65535) == 65534);
  HOLDS(mad_hi(INT_MIN, INT_MIN, INT_MAX) == (int)0xbfffffff && mad_sat(LONG_MIN, LONG_MIN, LONG_MIN) == LONG_MAX);
  HOLDS(mad_sat(~0ul, ~0ul, ~0ul) == ~0ul && mad_sat(LONG_MAX, 2l, LONG_MIN) == LONG_MAX - 1);
  HOLDS(mad_sat((char)-128, (char)2, (char)127) == -128 && mad24(-0x800000, 2, 1) == -0xffffff);
  HOLDS(upsample((char)-1, (uchar)2) == -254 && upsample(-2, ~0u) == -0x100000001l);
  ALL(clamp((long2)(-9, 9), -1l, 1l) == (long2)(-1, 1));
  ALL(max((uint2)(~0u, 0), 1u) == (uint2)(~0u, 1));
  HOLDS(any((char3)(1, 0, -1)) == 1 && any(1) == 0 && all((long2)(-1, 1)) == 0 && all((short)-2) == 1);
  HOLDS(select(1, 2, 1) == 2 && select(1.0, 2.0, 1ul << 32) == 2);
  HOLDS(bitselect((char)0x0f, (char)0x70, (char)0x3c) == 0x33);
  ALL(select((float2)1, (float2)2, (uint2)(1, 1u << 31)) == (float2)(1, 2));
  ALL(shuffle((short4)(1, 2, 3, 4), (ushort2)(7, 0xfffc)) == (short2)(4, 1));
  ALL(shuffle2((double2)(1, 2), (double2)(3, 4), (ulong4)(3, 6, 5, 8)) == (double4)(4, 3, 2, 1));
}

#elif ${part == 'conversion'}
kernel void conversion(global int *failed) {
  int failures = 0;
  HOLDS(convert_int_sat(NAN) == 0 && convert_int_sat(0x1p31f) == INT_MAX && convert_int_sat(-INF) == INT_MIN);
  HOLDS(convert_ulong_sat(0x1p64) == ~0ul && convert_ulong_sat(0x1.fffffep63f) == 0xfffffful << 40);
  HOLDS(convert_uchar_sat_rte(254.5f) == 254 && convert_uchar_sat_rtn(-0.5f) == 0 && convert_char_rtp(-1.5) == -1);
  HOLDS(convert_long_sat(~0ul) == LONG_MAX && convert_ulong_sat((char)-1) == 0 && convert_char_sat(128u) == 127);
  ALL(convert_short3_sat((long3)(LONG_MIN, -5, 1l << 32)) == (short3)(SHRT_MIN, -5, SHRT_MAX));
  HOLDS(convert_float_rtz(~0ul) == 0x1.fffffep63f && convert_float_rtp(~0ul) == 0x1p64f);
  HOLDS(convert_float_rtn(-0x1000001) == -0x1000002 && convert_float_rtp(-0x1000003) == -0x1.000002p24f);
  HOLDS(convert_double_rtn(LONG_MAX) == 0x1.fffffffffffffp62 && convert_double_rtp(LONG_MIN) == -0x1p63);
  HOLDS(convert_float_rtz(1e300) == FLT_MAX && convert_float_rtz(INF) == INFINITY);
  HOLDS(convert_float_rtp(-1e300) == -FLT_MAX);
  SAME(convert_float_rtp(1e-300), 0x1p-149) SAME(convert_float_rtp(-1e-300), -0.0) SAME(convert_float_rtn(0), 0.0)
  ushort bits[8] = {0};
  vstore_half_rtz(1e9f, 0, (half *)bits);
  vstore_half_rtn(-1e-30, 1, (half *)bits);
  vstore_half(1 + 0x1p-11 + 0x1p-40, 2, (half *)bits);
  vstorea_half3_rtp((float3)(1.0001f, -1.0001f, 65505), 1, (half *)bits);
  ALL(vload8(0, bits) == (ushort8)(0x7bff, 0x8001, 0x3c01, 0, 0x3c01, 0xbc00, 0x7c00, 0));
  ALL(vload_half3(1, (half *)bits) == (float3)(0, 1 + 0x1p-10f, -1));
  SAME(vload_half(1, (half *)bits), -0x1p-24)
}

#elif ${part == 'exact'}
kernel void exact(global int *failed) {
  int failures = 0;
  SAME(round(0x1.fffffep-2f), 0.0) SAME(round(-2.5), -3) SAME(rint(2.5f), 2) SAME(ceil(-0.5), -0.0)
  SAME(fmin(NAN, 1), 1) SAME(maxmag(-2.0, 2.0), 2) SAME(minmag(-1.0f, NAN), -1) SAME(fdim(INF, INF), 0.0)
  SAME(fdim(NAN, 1), NAN) SAME(sign(-0.0f), -0.0) SAME(sign(NAN), 0.0) SAME(nan(0u), NAN) SAME(nan(0ul), NAN)
  SAME(nextafter(0.0f, -1), -0x1p-149) SAME(nextafter(-0x1p-1074, 1), -0.0) SAME(nextafter(INF, 0), DBL_MAX)
  SAME(nextafter(-1.0, -2), -1 - DBL_EPSILON) SAME(nextafter(0.0, -0.0), -0.0) SAME(nextafter(1, NAN), NAN)
  SAME(ldexp(0x1p-1074, 2097), 0x1p1023) SAME(ldexp(0x1.0000000000001p0, -1075), 0x1p-1074) SAME(ldexp(1.0, -1075), 0.0)
  SAME(ldexp(-1.0f, INT_MIN), -0.0) SAME(ldexp(2.0, INT_MAX), INF) SAME(ldexp(0.0, INT_MAX), 0.0)
  SAME(ldexp(0x1.7ffffep0f, -149), 0x1p-149) SAME(logb(-0x1p-149f), -149) SAME(logb(-0.0), -INF) SAME(logb(-INF), INF)
  HOLDS(ilogb(0x1.8p-1073) == -1073 && ilogb(0.0f) == FP_ILOGB0 && ilogb(NAN) == FP_ILOGBNAN && ilogb(-INF) == INT_MAX);
  SAME(fmod(-0x1p127f, 3), -2) SAME(fmod(0x1.8p-148f, 0x1p-148f), 0x1p-149) SAME(remainder(5.0f, 2), 1)
  HOLDS(isnormal(FLT_MIN) == 1 && isnormal(0x1p-1023) == 0 && signbit(-0.0) == 1 && isnotequal(NAN, NAN) == 1);
  ALL(isunordered((double2)(NAN, 1), (double2)1) == (long2)(-1, 0));
  ALL(isinf((float3)(-INFINITY, NAN, FLT_MAX)) == (int3)(-1, 0, 0));
  SAME(step(1.0f, 1.0f), 1) SAME(smoothstep(1.0, 3.0, 2.0), 0.5) SAME(mix(1.0f, 3.0f, 0.25f), 1.5)
  SAME(dot((float4)(1, 2, 3, 4), (float4)(5, 6, 7, 8)), 70)
  ALL(cross((double4)(1, 2, 3, 9), (double4)(4, 5, 6, 9)) == (double4)(-3, 6, -3, 0));
}

#elif ${part == 'approximate'}
kernel void approximate(global int *failed) {
  int failures = 0;
  NEAR(length((float2)(0x3p125f, 0x4p125f)), 0x5p125f, 4);
  NEAR(distance((double2)(0x3p-900, 0), (double2)(0, 0x4p-900)), 0x5p-900, 8);
  NEAR(normalize((float2)(0x3p-120f, 0x4p-120f)).y, 0.8f, 4); NEAR(normalize((double2)(0x3p1021, 0x4p1021)).x, 0.6, 8);
  SAME(normalize((float2)(-INFINITY, 5)).x, -1) SAME(normalize((float2)(-0.0f, 0)).x, -0.0)
  SAME(normalize((float2)(NAN, INFINITY)).y, NAN) NEAR(degrees(M_PI), 180, 2); NEAR(radians(180.0f), M_PI_F, 2);
  SAME(sinpi(-2.0f), -0.0) SAME(sinpi(3.0), 0.0) SAME(cospi(1.5f), 0.0) SAME(cospi(0.5), 0.0) SAME(cospi(-1.5), 0.0)
  SAME(tanpi(1.0), -0.0) SAME(tanpi(-2.0f), -0.0) SAME(tanpi(0.5f), INF) SAME(tanpi(1.5), -INF) SAME(tanpi(-0.5), -INF)
  SAME(acospi(1.0f), 0.0) SAME(atanpi(-INF), -0.5) SAME(atan2pi(INF, -INF), 0.75) SAME(atan2pi(-0.0f, -0.0f), -1)
  SAME(pown(NAN, 0), 1) SAME(pown(-0.0, -3), -INF) SAME(pown(-1.0f, INT_MAX), -1) SAME(pow(-1.0f, INFINITY), 1)
  SAME(powr(-1.0f, 2), NAN) SAME(powr(0.0, 0), NAN) SAME(powr(1, INF), NAN) SAME(powr(-0.0f, -1), INF)
  SAME(powr(1, NAN), NAN)
  SAME(rootn(-0.0f, -3), -INF) SAME(rootn(-0.0, 2), 0.0) SAME(rootn(-4.0, 2), NAN) SAME(rootn(1.0, 0), NAN)
  NEAR(rootn(-0x1p1023, 3), -0x1p341, 16); NEAR(exp10(3.0f), 1000, 3); NEAR(tgamma(5.0), 24, 16);
  NEAR(rsqrt(4.0f), 0.5f, 2);
}

#elif ${part == 'two_results'}
kernel void two_results(global int *failed) {
  int failures = 0, n;
  float f;
  double d;
  SAME(fract(-0x1p-99f, &f), 0x1.fffffep-1) SAME(f, -1) SAME(fract(-INF, &d), -0.0) SAME(d, -INF)
  SAME(fract(NAN, &f), NAN)
  SAME(modf(-3.0, &d), -0.0) SAME(d, -3) SAME(modf(INFINITY, &f), 0.0) SAME(f, INF)
  SAME(frexp(-0x1p-1074, &n), -0.5) SAME(n, -1073) SAME(frexp(INFINITY, &n), INF) SAME(n, 0)
  SAME(remquo(-253.0f, 2, &n), -1) SAME(n, -126) SAME(remquo(-4.0, 2, &n), -0.0) SAME(remquo(1.0, 0, &n), NAN)
  SAME(remquo(DBL_MAX, 0x1p1023, &n), -0x1p971) SAME(n, 2) SAME(remquo(3.0, INF, &n), 3) SAME(n, 0)
  NEAR(sincos(1.0f, &f), 0.84147098f, 4); NEAR(f, 0.54030231f, 4); NEAR(sin(1e22), -0.8522008497671888, 4);
  lgamma_r(-0.5f, &n); SAME(n, -1) lgamma_r(-1.5f, &n); SAME(n, 1)
}

#elif ${part == 'halves'}
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void halves(global int *failed) {
  int failures = 0, n;
  half h;
  SAME(convert_half_rtz(70000), 65504) SAME(convert_half(~0ul), INF) SAME(convert_half_rtn(-2049), -2050)
  SAME(convert_half_rtp(1e-30f), 0x1p-24) SAME(convert_ushort_sat(65504.0h), 65504)
  SAME(convert_int_sat((half)-INF), INT_MIN)
  SAME(nextafter(0.0h, -1.0h), -0x1p-24) SAME(ldexp(1.5h, -24), 0x1p-23) SAME(frexp(0x1p-24h, &n), 0.5) SAME(n, -23)
  SAME(fract(-0x1p-24h, &h), 1 - 0x1p-11) SAME(h, -1) SAME(round(0.5h - 0x1p-12h), 0.0)
  SAME(fmax(nan((ushort)0), 2.0h), 2)
  SAME(exp2(3.0h), 8) SAME(pow(-2.0h, 3.0h), -8) SAME(sqrt(9.0h), 3) SAME(dot((half2)(1, 2), (half2)(3, 4)), 11)
  SAME(fma(1 + 0x1p-10h, 1 - 0x1p-10h, -1.0h), -0x1p-20) SAME(signbit(-0.0h), 1)
  ALL(isnormal((half2)(0x1p-14h, 0x1p-15h)) == (short2)(-1, 0));
}

#elif ${part == 'atomics'}
kernel void atomics(global int *failed) {
  int failures = 0;
  local int i;
  local uint u;
  local float f;
  i = -1, u = ~0u, f = 1;
  HOLDS(atomic_max(&i, 1) == -1 && atomic_dec(&i) == 1 && atomic_sub(&i, 2) == 0 && i == -2);
  HOLDS(atomic_max(&u, 1) == ~0u && atomic_inc(&u) == ~0u && u == 0 && atomic_xchg(&f, 2) == 1 && f == 2);
  HOLDS(atomic_cmpxchg(&i, 0, 5) == -2 && atomic_cmpxchg(&i, -2, 7) == -2 && i == 7);
#if __OPENCL_C_VERSION__ >= 200
  local atomic_int a;
  local atomic_float real;
  local atomic_flag flag;
  int expected = 4;
  atomic_init(&a, 3);
#define RELAXED memory_order_relaxed, memory_scope_work_group
#define EXCHANGE atomic_compare_exchange_strong_explicit(&a, &expected, 5, memory_order_acq_rel, RELAXED)
  HOLDS(!EXCHANGE && expected == 3 && EXCHANGE);
  HOLDS(atomic_fetch_min_explicit(&a, -1, RELAXED) == 5 && atomic_load_explicit(&a, RELAXED) == -1);
  atomic_store_explicit(&real, 0.5f, memory_order_release, memory_scope_work_group);
  HOLDS(atomic_exchange_explicit(&real, 2, RELAXED) == 0.5f);
  atomic_flag_clear_explicit(&flag, RELAXED);
  HOLDS(!atomic_flag_test_and_set_explicit(&flag, RELAXED) && atomic_flag_test_and_set_explicit(&flag, RELAXED));
  HOLDS(to_local((int *)&i) == &i && !to_global((int *)&i) && to_global((int *)failed) == failed);
  HOLDS(!to_private((int *)failed));
  HOLDS(ctz((char)0) == 8 && ctz(1l << 40) == 40);
#endif
}
#endif
