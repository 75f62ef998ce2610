typedef unsigned __int128 Wide;

extern "C" __global__ void int128(const Wide *a, const Wide *b, Wide *sum, Wide *difference, Wide *product,
                                  __int128 *shifted, unsigned *less) {
  unsigned n = threadIdx.x;
  sum[n] = a[n] + b[n];
  difference[n] = a[n] - b[n];
  product[n] = a[n] * b[n];
  shifted[n] = (__int128)a[n] >> 2 * n;
  less[n] = (__int128)a[n] < (__int128)b[n];
}
