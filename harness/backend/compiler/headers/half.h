// The 16-bit floats of HIP and CUDA. sections.rs explains the headings.

//: __SHORT_FLOAT __SHORT_PAIR
// A float has enough digits that rounding the result of + - * or / twice does no harm.
#define __OPERATOR(T, op, name) \
  static __BOTH T operator op(const T &a, const T &b) { return float(a) op float(b); } \
  static __BOTH T &operator op##=(T &a, const T &b) { return a = a op b; } \
  static __BOTH T __h##name(T a, T b) { return a op b; }
#define __COMPARISON(T, op, name) \
  static __BOTH bool operator op(const T &a, const T &b) { return float(a) op float(b); } \
  static __BOTH bool __h##name(T a, T b) { return a op b && !__hisnan(a) && !__hisnan(b); }
#define __OF_FLOAT(T, name) __BUILT_IN T h##name(T x) { return name##f(x); }
// Rounds to odd, so that a second rounding gives what a single one would.
static __BOTH float __to_odd(double exact) {
  union { float value; int bits; } near = {float(exact)};
  if (exact == exact && near.value != exact && !(near.bits & 1))
    near.bits += __builtin_fabs(exact) > __builtin_fabsf(near.value) ? 1 : -1;
  return near.value;
}
#define __SHORT_FLOAT(T, name, widened, narrowed) \
  struct __align__(2) T { \
    unsigned short __bits; \
    T() = default; \
    __BOTH T(float wide) : __bits(narrowed) {} \
    template <class N, class = decltype(N() % 1)> __BOTH T(N x) : T(double(x)) {} \
    __BOTH T(double x) : T(__to_odd(x)) {} \
    __BOTH operator float() const { return widened; } \
  }; \
  static __BOTH T __float2##name(float x) { return x; } \
  static __BOTH T __float2##name##_rn(float x) { return x; } \
  static __BOTH T __double2##name(double x) { return x; } \
  static __BOTH T __int2##name##_rn(int x) { return x; } \
  static __BOTH T __uint2##name##_rn(unsigned x) { return x; } \
  static __BOTH float __##name##2float(T x) { return x; } \
  static __BOTH int __##name##2int_rz(T x) { return float(x); } \
  static __BOTH int __##name##2int_rn(T x) { return __builtin_rintf(x); } \
  static __BOTH unsigned short __##name##_as_ushort(T x) { return x.__bits; } \
  static __BOTH short __##name##_as_short(T x) { return x.__bits; } \
  static __BOTH T __ushort_as_##name(unsigned short bits) { T x; x.__bits = bits; return x; } \
  static __BOTH T __short_as_##name(short bits) { return __ushort_as_##name(bits); } \
  static __BOTH T __hneg(T x) { return __ushort_as_##name(x.__bits ^ 0x8000); } \
  static __BOTH T __habs(T x) { return __ushort_as_##name(x.__bits & 0x7fff); } \
  static __BOTH T operator-(const T &x) { return __hneg(x); } \
  static __BOTH bool __hisnan(T x) { return __builtin_isnan(float(x)); } \
  static __BOTH bool __hisinf(T x) { return __builtin_isinf(float(x)); } \
  static __BOTH T __hmin(T a, T b) { return __builtin_fminf(a, b); } \
  static __BOTH T __hmax(T a, T b) { return __builtin_fmaxf(a, b); } \
  __OPERATOR(T, +, add) __OPERATOR(T, -, sub) __OPERATOR(T, *, mul) __OPERATOR(T, /, div) \
  __COMPARISON(T, ==, eq) __COMPARISON(T, !=, ne) __COMPARISON(T, <, lt) __COMPARISON(T, <=, le) \
  __COMPARISON(T, >, gt) __COMPARISON(T, >=, ge) \
  __OF_FLOAT(T, sqrt) __OF_FLOAT(T, rsqrt) __OF_FLOAT(T, exp) __OF_FLOAT(T, exp2) __OF_FLOAT(T, log) __OF_FLOAT(T, log2) \
  __OF_FLOAT(T, sin) __OF_FLOAT(T, cos) __OF_FLOAT(T, floor) __OF_FLOAT(T, ceil) __OF_FLOAT(T, trunc) __OF_FLOAT(T, rint) \
  __BUILT_IN T hrcp(T x) { return 1 / float(x); }
#define __PAIR_OPERATOR(P, op, name) \
  static __BOTH P operator op(const P &a, const P &b) { return {a.x op b.x, a.y op b.y}; } \
  static __BOTH P &operator op##=(P &a, const P &b) { return a = a op b; } \
  static __BOTH P name(P a, P b) { return a op b; }
#define __SHORT_PAIR(P, T, name) \
  struct __align__(4) P { \
    T x, y; \
    P() = default; \
    __BOTH P(T x, T y) : x(x), y(y) {} \
  }; \
  static __BOTH P make_##name##2(T x, T y) { return {x, y}; } \
  static __BOTH P __halves2##name##2(T x, T y) { return {x, y}; } \
  static __BOTH P __##name##2##name##2(T x) { return {x, x}; } \
  static __BOTH P __float2##name##2_rn(float x) { return {x, x}; } \
  static __BOTH P __floats2##name##2_rn(float x, float y) { return {x, y}; } \
  static __BOTH P __float22##name##2_rn(float2 both) { return {both.x, both.y}; } \
  static __BOTH float2 __##name##22float2(P both) { return {both.x, both.y}; } \
  static __BOTH T __low2##name(P both) { return both.x; } \
  static __BOTH T __high2##name(P both) { return both.y; } \
  static __BOTH P __low2##name##2(P both) { return {both.x, both.x}; } \
  static __BOTH P __high2##name##2(P both) { return {both.y, both.y}; } \
  static __BOTH P __lowhigh2highlow(P both) { return {both.y, both.x}; } \
  static __BOTH float __low2float(P both) { return both.x; } \
  static __BOTH float __high2float(P both) { return both.y; } \
  static __BOTH P __hneg2(P a) { return {-a.x, -a.y}; } \
  static __BOTH P __habs2(P a) { return {__habs(a.x), __habs(a.y)}; } \
  static __BOTH P __hmin2(P a, P b) { return {__hmin(a.x, b.x), __hmin(a.y, b.y)}; } \
  static __BOTH P __hmax2(P a, P b) { return {__hmax(a.x, b.x), __hmax(a.y, b.y)}; } \
  __BUILT_IN P __hfma2(P a, P b, P c) { return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)}; } \
  __BUILT_IN P h2exp(P a) { return {hexp(a.x), hexp(a.y)}; } \
  __BUILT_IN P h2sqrt(P a) { return {hsqrt(a.x), hsqrt(a.y)}; } \
  __PAIR_OPERATOR(P, +, __hadd2) __PAIR_OPERATOR(P, -, __hsub2) __PAIR_OPERATOR(P, *, __hmul2) __PAIR_OPERATOR(P, /, __h2div)
template <class To, class From> static __BOTH To __same_bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

//: __half* __float2half* __floats2half* __float22half* __ushort_as_half make_half2
#ifdef __AMDGCN__
#define __HALF(bits) __same_bits<_Float16>(bits)
static __BOTH float __from_half(unsigned short bits) { return __HALF(bits); }
static __BOTH unsigned short __to_half(float wide) { return __same_bits<unsigned short>(_Float16(wide)); }
__BUILT_IN unsigned short __fused(unsigned short a, unsigned short b, unsigned short c) {
  return __same_bits<unsigned short>(_Float16(__builtin_fmaf16(__HALF(a), __HALF(b), __HALF(c))));
}
#else
// An old clang has no `_Float16` for NVPTX.
static __BOTH float __from_half(unsigned short bits) { float wide; asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits)); return wide; }
static __BOTH unsigned short __to_half(float wide) { unsigned short bits; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide)); return bits; }
__BUILT_IN unsigned short __fused(unsigned short a, unsigned short b, unsigned short c) {
  asm("fma.rn.f16 %0, %0, %1, %2;" : "+h"(a) : "h"(b), "h"(c));
  return a;
}
#endif
__SHORT_FLOAT(__half, half, __from_half(__bits), __to_half(wide))
__BUILT_IN __half __hfma(__half a, __half b, __half c) { return __ushort_as_half(__fused(a.__bits, b.__bits, c.__bits)); }
__SHORT_PAIR(__half2, __half, half)

//: hip/hip_fp16.h cuda_fp16.h
typedef __half half;
typedef __half2 half2;

//: __hip_bfloat16* __nv_bfloat16* nv_bfloat16* hip_bfloat16 __bfloat16* __float2bfloat16* __floats2bfloat16*
static __BOTH unsigned short __to_bfloat(float wide) {
  unsigned bits = __same_bits<unsigned>(wide);
  return wide != wide ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
__SHORT_FLOAT(__hip_bfloat16, bfloat16, __same_bits<float>(unsigned(__bits) << 16), __to_bfloat(wide))
// The product is exact in a double. The sum is rounded to odd, by the error that it leaves.
__BUILT_IN __hip_bfloat16 __hfma(__hip_bfloat16 a, __hip_bfloat16 b, __hip_bfloat16 c) {
  double product = double(a) * double(b), sum = product + double(c), taken = sum - product;
  double error = (product - (sum - taken)) + (double(c) - taken);
  long long bits = __same_bits<long long>(sum);
  if (__builtin_isfinite(sum) && error != 0 && !(bits & 1)) bits += (error > 0) == (sum > 0) ? 1 : -1;
  return __same_bits<double>(bits);
}
__SHORT_PAIR(__hip_bfloat162, __hip_bfloat16, bfloat16)
typedef __hip_bfloat16 __nv_bfloat16, nv_bfloat16, hip_bfloat16;
typedef __hip_bfloat162 __nv_bfloat162, nv_bfloat162;
