// The sums of bandwidth.cl. The alignment lets the compiler use the widest loads that there are.
struct alignas(${min(N, 4) * 4}) lanes {
  float at[N];
};

extern "C" __global__ void bandwidth(const lanes *data, float *sums) {
  const lanes *start = data + blockIdx.x * blockDim.x * 16 + threadIdx.x;
  float total[N] = {};
#pragma unroll
  for (unsigned load = 0; load < 16; load++) {
    const lanes loaded = start[load * blockDim.x];
#pragma unroll
    for (int k = 0; k < N; k++) total[k] += loaded.at[k];
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < N; k++) sum += total[k];
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
