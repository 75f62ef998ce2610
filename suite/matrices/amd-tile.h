// One wave computes D = A * B + C for a square tile, in as many steps along K as `steps` says. B is stored by columns.
// A lane holds HELD consecutive elements of row `lane % SIDE` of A and of that column of B, from FIRST on. It holds
// SUMS elements of the same column of C and D, and ROW(r) is the row of element r. The source that includes this file
// defines FIRST, SUMS and ROW.
typedef IN Factors __attribute__((ext_vector_type(HELD)));
typedef OUT Sums __attribute__((ext_vector_type(SUMS)));
typedef int Words2 __attribute__((ext_vector_type(2)));
typedef int Words4 __attribute__((ext_vector_type(4)));
#define AS(type, x) __builtin_bit_cast(type, x)

extern "C" __global__ void run(const unsigned *steps, const IN *a, const IN *b, const OUT *c, OUT *d) {
  unsigned lane = threadIdx.x, line = lane % SIDE, part = lane / SIDE;
  Sums sum;
  for (int r = 0; r < SUMS; r++) sum[r] = c[ROW(r) * SIDE + line];
  for (unsigned step = 0; step < *steps; step++) {
    Factors x, y;
    for (int k = 0; k < HELD; k++) {
      unsigned at = (line * *steps + step) * DEPTH + FIRST + k;
      x[k] = a[at];
      y[k] = b[at];
    }
    sum = MULTIPLY;
  }
  for (int r = 0; r < SUMS; r++) d[ROW(r) * SIDE + line] = sum[r];
}
