// As touch.cl.
extern "C" __global__ void touch(unsigned *words) {
  unsigned *own = words + 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  for (int k = 0; k < 4; k++) own[k] = own[k] * 3 + 1;
}
