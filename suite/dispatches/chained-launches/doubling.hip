extern "C" __global__ void run(const unsigned *__restrict__ from, unsigned *__restrict__ to, unsigned reach) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = from[i] + (i >= reach ? from[i - reach] : 0);
}
