extern "C" __global__ void multiply(const V *a, const V *b, V *high, V *by_constant) {
  unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
  high[n] = HIGH(a[n], b[n]);
  by_constant[n] = HIGH(a[n], (V)0x12345);
}
