#include <hip/hip_runtime.h>

struct Pair {
  int first, second;
};

// Every parameter but the first needs padding before it.
extern "C" __global__ void mixed(char a, double b, short c, Pair d, char e, double *out, int *null) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = d.first, out[4] = d.second, out[5] = e, out[6] = null == 0;
}

__global__ void grid(unsigned *out) {
  unsigned group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[group * 24 + thread] = blockIdx.z * 1000 + blockIdx.x * 100 + threadIdx.z * 10 + threadIdx.x;
}

__global__ void reverse(unsigned *data) {
  extern __shared__ unsigned staged[];
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = staged[blockDim.x - 1 - threadIdx.x];
}

__global__ void fill(int *out, int from, int to) {
  for (int at = from; at < to; at++) out[at] = at;
}
