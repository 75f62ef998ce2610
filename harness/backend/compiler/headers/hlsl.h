// The part of HLSL's library that the suite's shaders use, for a clang that was packaged without hlsl.h.

typedef unsigned int uint;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
#define __VECTORS(T) typedef vector<T, 1> T##1; typedef vector<T, 2> T##2; typedef vector<T, 3> T##3; typedef vector<T, 4> T##4;
__VECTORS(bool) __VECTORS(int) __VECTORS(uint) __VECTORS(int64_t) __VECTORS(uint64_t)
__VECTORS(half) __VECTORS(float) __VECTORS(double)
#ifdef __HLSL_ENABLE_16_BIT
typedef short int16_t;
typedef unsigned short uint16_t;
__VECTORS(int16_t) __VECTORS(uint16_t)
#endif

#define __ALIAS(builtin) __attribute__((clang_builtin_alias(__builtin_##builtin)))
// Applies a macro to the suffix of a scalar and of each vector.
#define __WIDTHS(macro, ...) macro(, __VA_ARGS__) macro(2, __VA_ARGS__) macro(3, __VA_ARGS__) macro(4, __VA_ARGS__)
#define __ONE(n, builtin, name, To, T) __ALIAS(builtin) To##n name(T##n);
#define __TWO(n, builtin, name, To, T) __ALIAS(builtin) To##n name(T##n, T##n);
#define __BITS(n, name, To, T) inline To##n name(T##n x) { return __builtin_bit_cast(To##n, x); }

#if __has_builtin(__builtin_hlsl_adduint64)
__TWO(2, hlsl_adduint64, AddUint64, uint, uint)
__TWO(4, hlsl_adduint64, AddUint64, uint, uint)
#endif

__WIDTHS(__BITS, asuint, uint, float)
__WIDTHS(__BITS, asuint, uint, int)
__WIDTHS(__BITS, asint, int, float)
__WIDTHS(__BITS, asint, int, uint)
__WIDTHS(__BITS, asfloat, float, int)
__WIDTHS(__BITS, asfloat, float, uint)
__WIDTHS(__TWO, hlsl_asdouble, asdouble, double, uint)

// hlsl.h lists an overload for each type. One template stands for them all, so arguments must be of one type.
#define __UNARY(builtin, name) template <typename T> __ALIAS(builtin) T name(T);
#define __BINARY(builtin, name) template <typename T> __ALIAS(builtin) T name(T, T);
#define __TERNARY(builtin, name) template <typename T> __ALIAS(builtin) T name(T, T, T);
#define __LANEWISE(builtin, name, To) \
  template <typename T> __ALIAS(builtin) To name(T); \
  template <typename T, int lanes> __ALIAS(builtin) vector<To, lanes> name(vector<T, lanes>);
#define __COMMON(name) __UNARY(elementwise_##name, name)
#define __OWN(name) __UNARY(hlsl_elementwise_##name, name)

__COMMON(abs) __COMMON(ceil) __COMMON(floor) __COMMON(trunc) __COMMON(sqrt)
__COMMON(exp) __COMMON(exp2) __COMMON(log) __COMMON(log2) __COMMON(log10)
__COMMON(sin) __COMMON(cos) __COMMON(tan) __COMMON(asin) __COMMON(acos) __COMMON(atan)
__COMMON(sinh) __COMMON(cosh) __COMMON(tanh)
__OWN(degrees) __OWN(radians) __OWN(frac) __OWN(rcp) __OWN(rsqrt) __OWN(saturate)
__UNARY(elementwise_roundeven, round) __UNARY(elementwise_bitreverse, reversebits) __UNARY(hlsl_normalize, normalize)
__BINARY(elementwise_min, min) __BINARY(elementwise_max, max) __BINARY(elementwise_pow, pow)
__BINARY(elementwise_atan2, atan2) __BINARY(hlsl_step, step)
__TERNARY(hlsl_elementwise_clamp, clamp) __TERNARY(hlsl_lerp, lerp) __TERNARY(hlsl_mad, mad)
__LANEWISE(hlsl_elementwise_sign, sign, int)
__LANEWISE(hlsl_elementwise_firstbithigh, firstbithigh, uint)
__LANEWISE(hlsl_elementwise_firstbitlow, firstbitlow, uint)
template <typename T> uint countbits(T x) { return (uint)__builtin_elementwise_popcount(x); }
template <typename T, int lanes> vector<uint, lanes> countbits(vector<T, lanes> x) {
  return (vector<uint, lanes>)__builtin_elementwise_popcount(x);
}
template <typename T> __ALIAS(hlsl_any) bool any(T);
template <typename T> __ALIAS(hlsl_all) bool all(T);
template <typename T, int lanes> __ALIAS(hlsl_dot) T dot(vector<T, lanes>, vector<T, lanes>);
#define __SPLIT(n, ...) __ALIAS(hlsl_elementwise_splitdouble) void asuint(double##n, out uint##n, out uint##n);
__WIDTHS(__SPLIT, )
__ALIAS(hlsl_dot4add_i8packed) int dot4add_i8packed(uint, uint, int);
__ALIAS(hlsl_dot4add_u8packed) uint dot4add_u8packed(uint, uint, uint);
#if __has_builtin(__builtin_hlsl_crossf32)
__ALIAS(hlsl_crossf32) float3 cross(float3, float3);
#endif
#if __has_builtin(__builtin_hlsl_elementwise_f16tof32)
__WIDTHS(__ONE, hlsl_elementwise_f16tof32, f16tof32, float, uint)
#endif

template <typename T> __ALIAS(hlsl_select) T select(bool, T, T);
template <typename T, int lanes> __ALIAS(hlsl_select) vector<T, lanes> select(vector<bool, lanes>, vector<T, lanes>, vector<T, lanes>);
// clang gives a comparison of vectors the type of an integer vector, which would be cut to one bool.
template <typename Mask, typename T, int lanes>
vector<T, lanes> select(vector<Mask, lanes> which, vector<T, lanes> yes, vector<T, lanes> no) {
  return select((vector<bool, lanes>)which, yes, no);
}

#define __CONVERGENT(builtin) __ALIAS(builtin) __attribute__((convergent))
__CONVERGENT(hlsl_group_memory_barrier_with_group_sync) void GroupMemoryBarrierWithGroupSync();
__CONVERGENT(hlsl_wave_get_lane_index) uint WaveGetLaneIndex();
__CONVERGENT(hlsl_wave_is_first_lane) bool WaveIsFirstLane();
__CONVERGENT(hlsl_wave_active_any_true) bool WaveActiveAnyTrue(bool);
__CONVERGENT(hlsl_wave_active_all_true) bool WaveActiveAllTrue(bool);
__CONVERGENT(hlsl_wave_active_count_bits) uint WaveActiveCountBits(bool);
template <typename T> __CONVERGENT(hlsl_wave_read_lane_at) T WaveReadLaneAt(T, uint);
template <typename T> __CONVERGENT(hlsl_wave_active_sum) T WaveActiveSum(T);
template <typename T> __CONVERGENT(hlsl_wave_active_max) T WaveActiveMax(T);
