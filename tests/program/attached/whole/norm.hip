#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
#include <hip/hip_bf16.h>
#include <algorithm>
#include <cassert>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>
#include <scale.h>
#include "check.h"

template <class T> __global__ void __launch_bounds__(64) norm(const T *in, float *out, int64_t count) {
  uint32_t at = blockIdx.x * blockDim.x + threadIdx.x;
  assert(count > 0);
  float x = std::numeric_limits<float>::lowest();
  if constexpr (std::is_same_v<T, half>) x = __half2float(in[at]); else x = in[at];
  for (int by = warpSize / 2; by; by /= 2) x = max(x, __shfl_xor(x, by));
  if (at < count) out[at] = scaled(std::fabs(std::min(x, INFINITY)));
}

int main() {
  std::vector<half> in(64, __float2half(1.5f));
  std::vector<float> out(in.size());
  std::mt19937 engine(1);
  std::uniform_real_distribution<float> unit(0, 1);
  for (auto &x : out) x = unit(engine) + sqrtf(2) + std::exp(1.0);
  half *device_in;
  float *device_out;
  hipStream_t stream;
  hipDeviceProp_t card;
  check(hipGetDeviceProperties(&card, 0), card.name);
  check(hipStreamCreate(&stream), "stream");
  check(hipMalloc(&device_in, 128), "malloc");
  hipMalloc((void **)&device_out, 256);
  hipMemcpy(device_in, in.data(), 128, hipMemcpyHostToDevice);
  auto start = std::chrono::steady_clock::now();
  norm<half><<<dim3(1), 64, 0, stream>>>(device_in, device_out, 64);
  hipLaunchKernelGGL(norm<float>, dim3(1), dim3(64), 0, 0, device_out, device_out, 64);
  if (hipError_t status = hipDeviceSynchronize(); status != hipSuccess) printf("%s\n", hipGetErrorString(status));
  std::cout << std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() << std::endl;
  hipFree(device_in);
  return std::max(out[0], 0.0f) > 0;
}
