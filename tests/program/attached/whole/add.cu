#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void add(const __nv_bfloat16 *in, half2 *out) {
  float sum = __bfloat162float(in[threadIdx.x]);
  sum += __shfl_down_sync(0xffffffff, sum, 1);
  if (sum < 0) printf("%f is negative\n", sum);
  out[threadIdx.x] = __hadd2(out[threadIdx.x], __float2half2_rn(__expf(sum)));
}

int main() {
  __nv_bfloat16 *in;
  half2 *out;
  cudaMallocManaged(&in, 64);
  cudaMalloc(&out, 128);
  add<<<1, 32>>>(in, out);
  return cudaDeviceSynchronize() != cudaSuccess;
}
