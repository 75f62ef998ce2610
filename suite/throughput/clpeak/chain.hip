// The chain of chain.cl. HIP's vectors end at four lanes and CUDA's have no operators, so the lanes are an array.
typedef ${spell(S)} scalar;

#if ${T == f16} && defined(__CUDA_ARCH__)
// NVRTC has no half type unless the toolkit's headers are installed.
struct lane {
  unsigned short bits;
  __device__ lane() {}
  __device__ explicit lane(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
  __device__ explicit operator float() const {
    float x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
    return x;
  }
};
__device__ inline lane multiply_add(lane y, lane m, lane c) {
#if __CUDA_ARCH__ >= 530
  asm("fma.rn.f16 %0, %0, %1, %2;" : "+h"(y.bits) : "h"(m.bits), "h"(c.bits));
  return y;
#else
  // Older chips only convert halves. Every value of the chain is exact, so the result is the same.
  return lane(float(y) * float(m) + float(c));
#endif
}
#else
typedef ${T == f16 ? '_Float16' : 'scalar'} lane;
__device__ inline lane multiply_add(lane y, lane m, lane c) { return STEP; }
#endif

extern "C" __global__ void chain(scalar *sums, scalar a, scalar b, scalar c, scalar d, int rounds) {
  const lane there = lane(a), back = lane(b), second = lane(d);
  lane first[N], y[N];
#pragma unroll
  for (int k = 0; k < N; k++) {
    first[k] = lane(c + 2 * k);
    y[k] = lane(scalar(threadIdx.x));
  }
  for (int round = 0; round < rounds; round++) {
#pragma unroll
    for (int pair = 0; pair < 8; pair++) {
#pragma unroll
      for (int k = 0; k < N; k++) y[k] = multiply_add(multiply_add(y[k], there, first[k]), back, second);
    }
  }
  scalar sum = 0;
#pragma unroll
  for (int k = 0; k < N; k++) sum += scalar(y[k]);
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
