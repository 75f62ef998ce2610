extern "C" __global__ void add(const float *a, float *cells) {
  atomicAdd(&cells[threadIdx.x % 3], a[threadIdx.x]);
}
