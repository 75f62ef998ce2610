// The device functions of HIP and CUDA beyond hip.h. sections.rs explains the headings.

//: __HIP_PLATFORM_AMD__ __HIP_PLATFORM_NVIDIA__ __CUDACC__ __HIPCC__
#ifdef __AMDGCN__
#define __HIP_PLATFORM_AMD__ 1
#define __HIPCC__ 1
#else
#define __HIP_PLATFORM_NVIDIA__ 1
#define __CUDACC__ 1
#endif

//: __managed__ __grid_constant__ HIP_DYNAMIC_SHARED
#define __managed__ __device__
#define __grid_constant__
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];

//: dim3
struct dim3 {
  unsigned x, y, z;
  __BOTH constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  __BOTH constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
};

//: long2 long3 long4 ulong2 ulong3 ulong4 make_long* make_ulong2 make_ulong3 make_ulong4
__VECTORS(long, long) __VECTORS(ulong, unsigned long)

//: warpSize
static constexpr int warpSize = $WAVE_SIZE;

//: __lane_id
#ifdef __AMDGCN__
__BUILT_IN unsigned __lane_id() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }
#else
__BUILT_IN unsigned __lane_id() { return __nvvm_read_ptx_sreg_laneid(); }
#endif

//: __ballot __ballot_sync __activemask __any __any_sync __all __all_sync __syncwarp
#ifdef __AMDGCN__
typedef unsigned long long __Lanes;
__BUILT_IN __Lanes __ballot(int holds) {
#if !__has_builtin(__builtin_amdgcn_ballot_w32)
  // 33 is the predicate "not equal".
  return __builtin_amdgcn_uicmp(holds, 0, 33);
#elif $WAVE_SIZE == 32
  return __builtin_amdgcn_ballot_w32(holds);
#else
  return __builtin_amdgcn_ballot_w64(holds);
#endif
}
__BUILT_IN __Lanes __activemask() { return __ballot(1); }
__BUILT_IN __Lanes __ballot_sync(__Lanes lanes, int holds) { return __ballot(holds) & lanes; }
__BUILT_IN void __syncwarp(__Lanes = ~0ull) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#else
typedef unsigned __Lanes;
__BUILT_IN __Lanes __activemask() {
  __Lanes lanes;
  asm volatile("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}
__BUILT_IN __Lanes __ballot_sync(__Lanes lanes, int holds) { return __nvvm_vote_ballot_sync(lanes, holds); }
__BUILT_IN __Lanes __ballot(int holds) { return __ballot_sync(__activemask(), holds); }
__BUILT_IN void __syncwarp(__Lanes lanes = ~0u) { __nvvm_bar_warp_sync(lanes); }
#endif
__BUILT_IN int __any_sync(__Lanes lanes, int holds) { return __ballot_sync(lanes, holds) != 0; }
__BUILT_IN int __all_sync(__Lanes lanes, int holds) { return __ballot_sync(lanes, !holds) == 0; }
__BUILT_IN int __any(int holds) { return __ballot(holds) != 0; }
__BUILT_IN int __all(int holds) { return __ballot(!holds) == 0; }

//: __shfl __shfl_*
// The warp is cut into parts of `width` lanes. A lane whose source is outside its part keeps its own value, but
// `__shfl_xor` may read an earlier part.
#ifdef __AMDGCN__
#define __WORD(mode, bound, source) __builtin_amdgcn_ds_bpermute((source) << 2, word)
#else
#define __WORD(mode, bound, source) __nvvm_shfl_sync_##mode##_i32(lanes, word, by, (32 - width) << 8 | bound)
#endif
#define __SHUFFLE(name, ...) \
  template <class T> __BUILT_IN T name##_sync(__Lanes lanes, T value, int by, int width = warpSize) { \
    int own = __lane_id(), first = own & -width, words[(sizeof(T) + 3) / 4] = {}; \
    __builtin_memcpy(words, &value, sizeof value); \
    for (int &word : words) word = __WORD(__VA_ARGS__); \
    __builtin_memcpy(&value, words, sizeof value); \
    return value; \
  } \
  template <class T> __BUILT_IN T name(T value, int by, int width = warpSize) { \
    return name##_sync(__activemask(), value, by, width); \
  }
__SHUFFLE(__shfl, idx, 31, first + (by & (width - 1)))
__SHUFFLE(__shfl_up, up, 0, own - by < first ? own : own - by)
__SHUFFLE(__shfl_down, down, 31, own + by >= first + width ? own : own + by)
__SHUFFLE(__shfl_xor, bfly, 31, (own ^ by) >= first + width ? own : own ^ by)

//: __ldg
template <class T> __BUILT_IN T __ldg(const T *at) { return *at; }

//: __trap
__BUILT_IN void __trap() { __builtin_trap(); }

//: virtual
// The table of a class with a pure or deleted virtual function points to these.
extern "C" __device__ __attribute__((weak)) void __cxa_pure_virtual() { __builtin_trap(); }
extern "C" __device__ __attribute__((weak)) void __cxa_deleted_virtual() { __builtin_trap(); }

//: __byte_perm
__BUILT_IN unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
  unsigned long long both = (unsigned long long)high << 32 | low;
  unsigned result = 0;
  for (int at = 0; at < 4; at++) result |= (both >> 8 * (choice >> 4 * at & 7) & 255) << 8 * at;
  return result;
}

//: __funnelshift_l __funnelshift_r
__BUILT_IN unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return ((unsigned long long)high << 32 | low) << (by & 31) >> 32;
}
__BUILT_IN unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return ((unsigned long long)high << 32 | low) >> (by & 31);
}

//: __dp4a
__BUILT_IN int __dp4a(int a, int b, int sum) {
  for (int at = 0; at < 32; at += 8) sum = unsigned(sum) + (signed char)(a >> at) * (signed char)(b >> at);
  return sum;
}
__BUILT_IN unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  for (int at = 0; at < 32; at += 8) sum += (a >> at & 255) * (b >> at & 255);
  return sum;
}

//: atomicInc atomicDec
#define __WRAPPING(name, next) \
  __BUILT_IN unsigned name(unsigned *at, unsigned most) { \
    unsigned old = __atomic_load_n(at, __ATOMIC_RELAXED); \
    while (!__atomic_compare_exchange_n(at, &old, next, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} \
    return old; \
  }
__WRAPPING(atomicInc, old >= most ? 0 : old + 1) __WRAPPING(atomicDec, old == 0 || old > most ? most : old - 1)

//: acoshf? asinhf? atanhf? coshf? sinhf? exp10f? expm1f? log1pf? logbf? erfcf? erfinvf? erfcinvf? erfcxf? tgammaf?
//: lgammaf? sinpif? cospif? rcbrtf? normcdff? normcdfinvf? nearbyintf?
__LIBRARY($0, __ONE, (x))

//: fdimf? remainderf? nextafterf? rhypotf?
__LIBRARY($0, __TWO, (x, y))

//: ldexpf? scalbnf?
#define __SCALED(T) (T x, int by)
__LIBRARY($0, __SCALED, (x, by))

//: sincosf? __sincosf
__BUILT_IN void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
__BUILT_IN void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
#define __sincosf sincosf

//: lroundf? llroundf? lrintf? llrintf?
__BUILT_IN auto $0f(float x) { return __builtin_$0f(x); }
__BUILT_IN auto $0(double x) { return __builtin_$0(x); }

//: __expf __exp10f __logf __log2f __log10f __sinf __cosf __tanf __powf __fdividef fdividef __saturatef
// The accurate functions are within the bounds of the fast ones.
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __powf powf
__BUILT_IN float __fdividef(float x, float y) { return x / y; }
__BUILT_IN float fdividef(float x, float y) { return x / y; }
__BUILT_IN float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

//: __fadd_rn __fsub_rn __fmul_rn __fdiv_rn __dadd_rn __dsub_rn __dmul_rn __ddiv_rn __fmaf_rn __fma_rn __frcp_rn
//: __fsqrt_rn __dsqrt_rn
// The empty assembly keeps these from being fused.
#ifdef __AMDGCN__
#define __KEEP(x, constraint) asm("" : "+v"(x))
#else
#define __KEEP(x, constraint) asm("" : "+" constraint(x))
#endif
#define __ROUNDED(name, op) \
  __BUILT_IN float __f##name##_rn(float x, float y) { __KEEP(x, "f"); __KEEP(y, "f"); x op y; __KEEP(x, "f"); return x; } \
  __BUILT_IN double __d##name##_rn(double x, double y) { __KEEP(x, "d"); __KEEP(y, "d"); x op y; __KEEP(x, "d"); return x; }
__ROUNDED(add, +=) __ROUNDED(sub, -=) __ROUNDED(mul, *=) __ROUNDED(div, /=)
#define __fmaf_rn fmaf
#define __fma_rn fma
#define __fsqrt_rn sqrtf
#define __dsqrt_rn sqrt
__BUILT_IN float __frcp_rn(float x) { return 1 / x; }

//: __float2int_r* __float2uint_r* __int2float_rn __uint2float_rn
#define __TO_INTEGER(mode, round) \
  __BUILT_IN int __float2int_##mode(float x) { return x != x ? 0 : x >= 0x1p31f ? 0x7fffffff : (int)fmaxf(round(x), -0x1p31f); } \
  __BUILT_IN unsigned __float2uint_##mode(float x) { return x >= 0x1p32f ? ~0u : (unsigned)fmaxf(round(x), 0); }
__TO_INTEGER(rn, rintf) __TO_INTEGER(rz, truncf) __TO_INTEGER(rd, floorf) __TO_INTEGER(ru, ceilf)
__BUILT_IN float __int2float_rn(int x) { return x; }
__BUILT_IN float __uint2float_rn(unsigned x) { return x; }

//: <whole>
// The headers overload these for more types than the suite uses.
#define __LEAST_AND_MOST(T, A, B, least, most) \
  static __BOTH T min(A a, B b) { return least; } \
  static __BOTH T max(A a, B b) { return most; }
#define __OF_INTEGERS(T, A, B) __LEAST_AND_MOST(T, A, B, (T)a < (T)b ? a : b, (T)a > (T)b ? a : b)
#define __OF_FLOATS(T, A, B, f) __LEAST_AND_MOST(T, A, B, __builtin_fmin##f(a, b), __builtin_fmax##f(a, b))
__OF_INTEGERS(long, long, long) __OF_INTEGERS(unsigned long, unsigned long, unsigned long)
__OF_INTEGERS(unsigned, int, unsigned) __OF_INTEGERS(unsigned, unsigned, int)
__OF_FLOATS(float, float, float, f) __OF_FLOATS(double, double, double, )
__OF_FLOATS(double, float, double, ) __OF_FLOATS(double, double, float, )
__BUILT_IN float abs(float x) { return __builtin_fabsf(x); }
__BUILT_IN double abs(double x) { return __builtin_fabs(x); }
__BUILT_IN long abs(long x) { return x < 0 ? -x : x; }
__BUILT_IN long long abs(long long x) { return x < 0 ? -x : x; }
#define __AS_LONG_LONG(name) \
  __BUILT_IN unsigned long name(unsigned long *at, unsigned long value) { return name((unsigned long long *)at, value); }
__AS_LONG_LONG(atomicAdd) __AS_LONG_LONG(atomicExch) __AS_LONG_LONG(atomicAnd) __AS_LONG_LONG(atomicOr)
typedef unsigned int uint;
typedef unsigned short ushort;
typedef unsigned long ulong;
