// The part of HLSL's library that the suite's shaders use, for a clang that was packaged without hlsl.h.
#if __has_include(<hlsl.h>)
#include <hlsl.h>
#else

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
__WIDTHS(__ONE, elementwise_bitreverse, reversebits, uint, uint)
__WIDTHS(__ONE, elementwise_bitreverse, reversebits, uint64_t, uint64_t)

template <typename T> __ALIAS(hlsl_select) T select(bool, T, T);
template <typename T, int lanes> __ALIAS(hlsl_select) vector<T, lanes> select(vector<bool, lanes>, vector<T, lanes>, vector<T, lanes>);
// clang gives a comparison of vectors the type of an int vector, which would be cut to one bool.
template <typename T, int lanes> vector<T, lanes> select(vector<int, lanes> which, vector<T, lanes> yes, vector<T, lanes> no) {
  return select((vector<bool, lanes>)which, yes, no);
}

__ALIAS(hlsl_group_memory_barrier_with_group_sync) __attribute__((convergent)) void GroupMemoryBarrierWithGroupSync();

#endif
