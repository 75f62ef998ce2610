extern "C" __global__ void run(const unsigned *a, unsigned *result) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  result[i] = a[i] * FACTOR + i;
}
