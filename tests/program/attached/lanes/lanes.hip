#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

// Each kernel writes one row of 64 elements for each function.
extern "C" __global__ void warp(unsigned *out) {
  unsigned t = threadIdx.x, rows[] = {
    __shfl(t, 11, 8), __shfl_up(t, 3, 16), __shfl_down(t, 5, 16), __shfl_xor(t, 9, 8), __shfl_xor(t, 31),
    unsigned(__shfl_down(1ull * t << 32, 1, 32) >> 32), unsigned(__shfl_xor_sync(__activemask(), float(t), 1)),
    unsigned(__ballot(t % 4 == 1)), unsigned(__any(t % 32 == 7) + 2 * __any(t > 64) + 4 * __all(t < 64) + 8 * __all(t % 2)),
    64u * __popcll(__activemask()) / warpSize, __lane_id() + t / warpSize * warpSize, __byte_perm(t << 8, 0x7700, 0x0051),
  };
  __syncwarp();
  for (int row = 0; row < 12; row++) out[64 * row + t] = rows[row];
}

extern "C" __global__ void halves(const float *in, float *out) {
  float x = in[threadIdx.x];
  half h = __float2half(x);
  half2 pair = __hfma2(__floats2half2_rn(x, 3), __half2half2(2), make_half2(1, h));
  __hip_bfloat16 b = __float2bfloat16(x);
  float rows[] = {
    __half2float(__hadd(h, 2048)), h * half(0.5), __low2float(pair), __high2float(pair), __hmax(-h, half(-7)),
    float(__half_as_ushort(h + half(1024)) - 0x6400), float(h < half(9)), __bfloat162float(b + __hip_bfloat16(256)),
    __hfma(b, __hip_bfloat16(2), __hip_bfloat16(3)),
  };
  for (int row = 0; row < 9; row++) out[64 * row + threadIdx.x] = rows[row];
}

extern "C" __global__ void vectors(float *out) {
  float t = hipThreadIdx_x + hipBlockIdx_x * hipBlockDim_x;
  float4 v = make_float4(t, 1, 2, 3);
  v += 2 * v;
  v = -(v - 1) * make_float4(1, 2, 3, 4);
  int3 n = make_int3(t, 5, 6) << 1;
  n++;
  float rows[] = {v.x, v.w, float((100 - n).x), float((~n).z), float(n == make_int3(7, 11, 13)), float(n != n)};
  for (int row = 0; row < 6; row++) out[64 * row + threadIdx.x] = rows[row];
}
