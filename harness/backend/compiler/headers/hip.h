// The part of HIP and CUDA that the suite's kernels use, for a clang that has neither ROCm nor the CUDA toolkit.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __BUILT_IN static __device__ __forceinline__
#define __BOTH __host__ __device__ __forceinline__

typedef __SIZE_TYPE__ size_t;

#define __VECTORS(name, T) \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct name##3 { T x, y, z; }; \
  struct __align__(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  static __BOTH name##2 make_##name##2(T x, T y) { return {x, y}; } \
  static __BOTH name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
  static __BOTH name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__VECTORS(char, signed char) __VECTORS(uchar, unsigned char) __VECTORS(short, short) __VECTORS(ushort, unsigned short)
__VECTORS(int, int) __VECTORS(uint, unsigned) __VECTORS(longlong, long long) __VECTORS(ulonglong, unsigned long long)
__VECTORS(float, float) __VECTORS(double, double)

#define __XYZ(read) make_uint3(read##x(), read##y(), read##z())
#ifdef __AMDGCN__
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define threadIdx __XYZ(__builtin_amdgcn_workitem_id_)
#define blockIdx __XYZ(__builtin_amdgcn_workgroup_id_)
#define blockDim __XYZ(__builtin_amdgcn_workgroup_size_)
#define __GROUPS(axis) (__builtin_amdgcn_grid_size_##axis() / __builtin_amdgcn_workgroup_size_##axis())
#define gridDim make_uint3(__GROUPS(x), __GROUPS(y), __GROUPS(z))
__BUILT_IN void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__BUILT_IN void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__BUILT_IN void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__BUILT_IN void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
#define __LIBRARY_F32(name) __ocml_##name##_f32
#define __LIBRARY_F64(name) __ocml_##name##_f64
#else
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define threadIdx __XYZ(__nvvm_read_ptx_sreg_tid_)
#define blockIdx __XYZ(__nvvm_read_ptx_sreg_ctaid_)
#define blockDim __XYZ(__nvvm_read_ptx_sreg_ntid_)
#define gridDim __XYZ(__nvvm_read_ptx_sreg_nctaid_)
__BUILT_IN void __threadfence_block() { __nvvm_membar_cta(); }
__BUILT_IN void __threadfence() { __nvvm_membar_gl(); }
__BUILT_IN void __threadfence_system() { __nvvm_membar_sys(); }
#define __LIBRARY_F32(name) __nv_##name##f
#define __LIBRARY_F64(name) __nv_##name
#endif

#define __ATOMIC(name, T, builtin) __BUILT_IN T atomic##name(T *at, T value) { return builtin(at, value, __ATOMIC_RELAXED); }
#define __INTEGER(T) \
  static __BOTH T min(T a, T b) { return a < b ? a : b; } \
  static __BOTH T max(T a, T b) { return a > b ? a : b; } \
  __ATOMIC(Add, T, __atomic_fetch_add) __ATOMIC(Sub, T, __atomic_fetch_sub) __ATOMIC(Exch, T, __atomic_exchange_n) \
  __ATOMIC(And, T, __atomic_fetch_and) __ATOMIC(Or, T, __atomic_fetch_or) __ATOMIC(Xor, T, __atomic_fetch_xor) \
  __BUILT_IN T atomicCAS(T *at, T old, T value) { \
    __atomic_compare_exchange_n(at, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return old; \
  }
__INTEGER(int) __INTEGER(unsigned) __INTEGER(long long) __INTEGER(unsigned long long)
__ATOMIC(Min, int, __atomic_fetch_min) __ATOMIC(Min, unsigned, __atomic_fetch_min)
__ATOMIC(Max, int, __atomic_fetch_max) __ATOMIC(Max, unsigned, __atomic_fetch_max)
#if __clang_major__ >= 10
__ATOMIC(Min, long long, __atomic_fetch_min) __ATOMIC(Min, unsigned long long, __atomic_fetch_min)
__ATOMIC(Max, long long, __atomic_fetch_max) __ATOMIC(Max, unsigned long long, __atomic_fetch_max)
#endif
#ifdef __AMDGCN__
__ATOMIC(Add, float, __atomic_fetch_add) __ATOMIC(Add, double, __atomic_fetch_add)
#else
__BUILT_IN float atomicAdd(float *at, float value) { return __nvvm_atom_add_gen_f(at, value); }
#if __CUDA_ARCH__ >= 600
__BUILT_IN double atomicAdd(double *at, double value) { return __nvvm_atom_add_gen_d(at, value); }
#endif
#endif

__BUILT_IN int abs(int x) { return x < 0 ? -x : x; }
__BUILT_IN int __popc(unsigned x) { return __builtin_popcount(x); }
__BUILT_IN int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__BUILT_IN int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__BUILT_IN int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__BUILT_IN int __ffs(int x) { return __builtin_ffs(x); }
__BUILT_IN int __ffsll(long long x) { return __builtin_ffsll(x); }
__BUILT_IN unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__BUILT_IN unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__BUILT_IN int __mul24(int a, int b) { return unsigned(int(unsigned(a) << 8) >> 8) * (int(unsigned(b) << 8) >> 8); }
__BUILT_IN unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }
__BUILT_IN int __mulhi(int a, int b) { return (long long)a * b >> 32; }
__BUILT_IN unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
__BUILT_IN long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
__BUILT_IN unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return (unsigned __int128)a * b >> 64; }

#define __BITS(name, To, From) __BUILT_IN To name(From from) { To to; __builtin_memcpy(&to, &from, sizeof to); return to; }
__BITS(__float_as_int, int, float) __BITS(__float_as_uint, unsigned, float) __BITS(__double_as_longlong, long long, double)
__BITS(__int_as_float, float, int) __BITS(__uint_as_float, float, unsigned) __BITS(__longlong_as_double, double, long long)
__BUILT_IN float atomicExch(float *at, float value) { return __int_as_float(atomicExch((int *)at, __float_as_int(value))); }

// A function is either an instruction, or a call into the vendor's device library.
#define __OVERLOADS(name, parameters, arguments, of_float, of_double) \
  __BUILT_IN float name##f parameters(float) { return of_float arguments; } \
  __BUILT_IN float name parameters(float) { return of_float arguments; } \
  __BUILT_IN double name parameters(double) { return of_double arguments; }
#define __MATH(name, parameters, arguments) __OVERLOADS(name, parameters, arguments, __builtin_##name##f, __builtin_##name)
#define __LIBRARY(name, parameters, arguments) \
  extern "C" __device__ float __LIBRARY_F32(name) parameters(float); \
  extern "C" __device__ double __LIBRARY_F64(name) parameters(double); \
  __OVERLOADS(name, parameters, arguments, __LIBRARY_F32(name), __LIBRARY_F64(name))
#define __ONE(T) (T x)
#define __TWO(T) (T x, T y)
#define __THREE(T) (T x, T y, T z)
__MATH(fabs, __ONE, (x)) __MATH(floor, __ONE, (x)) __MATH(ceil, __ONE, (x)) __MATH(trunc, __ONE, (x))
__MATH(rint, __ONE, (x)) __MATH(round, __ONE, (x))
// HIP's square root is correctly rounded. Before LLVM 18, AMDGPU's `llvm.sqrt` is the bare instruction, which is not.
#if defined(__AMDGCN__) && __clang_major__ < 18
__LIBRARY(sqrt, __ONE, (x))
#else
__MATH(sqrt, __ONE, (x))
#endif
__MATH(fmin, __TWO, (x, y)) __MATH(fmax, __TWO, (x, y)) __MATH(copysign, __TWO, (x, y)) __MATH(fma, __THREE, (x, y, z))
__LIBRARY(sin, __ONE, (x)) __LIBRARY(cos, __ONE, (x)) __LIBRARY(tan, __ONE, (x)) __LIBRARY(tanh, __ONE, (x))
__LIBRARY(asin, __ONE, (x)) __LIBRARY(acos, __ONE, (x)) __LIBRARY(atan, __ONE, (x)) __LIBRARY(erf, __ONE, (x))
__LIBRARY(exp, __ONE, (x)) __LIBRARY(exp2, __ONE, (x)) __LIBRARY(log, __ONE, (x)) __LIBRARY(log2, __ONE, (x))
__LIBRARY(log10, __ONE, (x)) __LIBRARY(rsqrt, __ONE, (x)) __LIBRARY(cbrt, __ONE, (x))
__LIBRARY(pow, __TWO, (x, y)) __LIBRARY(atan2, __TWO, (x, y)) __LIBRARY(fmod, __TWO, (x, y)) __LIBRARY(hypot, __TWO, (x, y))
template <class T> __BUILT_IN bool signbit(T x) { return __builtin_signbit(x); }
template <class T> __BUILT_IN bool isnan(T x) { return __builtin_isnan(x); }
template <class T> __BUILT_IN bool isinf(T x) { return __builtin_isinf(x); }
template <class T> __BUILT_IN bool isfinite(T x) { return __builtin_isfinite(x); }
