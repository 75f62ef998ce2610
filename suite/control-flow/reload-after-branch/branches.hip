extern "C" __global__ void branches(const unsigned *in, unsigned *out) {
  unsigned n = threadIdx.x, x = in[n];
  out[n] = 0;
  if (x % 2) out[n] += 10;
  if (x % 3) out[n] += 100;
}
