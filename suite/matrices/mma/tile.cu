// One warp computes a 16 by 8 tile of D = A * B + C in two steps along K. B is stored by columns. The layout is that of
// "Matrix Fragments for mma.m16n8k16" and "mma.m16n8k32" in the PTX manual. Counted in words, it is the same for every
// type: a step takes eight words of each row, and a lane holds words `lane % 4` and `lane % 4 + 4` of them.
extern "C" __global__ void run(const unsigned *a, const unsigned *b, const OUT *c, OUT *d) {
  __shared__ __align__(16) unsigned staged[16 * 16];
  unsigned lane = threadIdx.x, row = lane / 4, word = lane % 4;
  OUT sum[4];
  for (int r = 0; r < 4; r++) sum[r] = c[(row + r / 2 * 8) * 8 + 2 * word + r % 2];
  for (int at = lane; at < 16 * 16; at += 32) staged[at] = a[at];
  __syncthreads();
  for (int first = 0; first < 16; first += 8) {
    unsigned x[4];
#if LOAD_MATRIX
    // Each lane names one row of one of the four 8 by 8 blocks.
    asm volatile("{ .reg .u64 at; cvta.to.shared.u64 at, %4; ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [at]; }"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "l"(&staged[lane % 16 * 16 + first + lane / 16 * 4])
                 : "memory");
#else
    for (int r = 0; r < 4; r++) x[r] = staged[(row + r % 2 * 8) * 16 + first + word + r / 2 * 4];
#endif
    asm volatile("mma.sync.aligned.${instruction} {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+${held}"(sum[0]), "+${held}"(sum[1]), "+${held}"(sum[2]), "+${held}"(sum[3])
                 : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(b[row * 16 + first + word]), "r"(b[row * 16 + first + word + 4]));
  }
  for (int r = 0; r < 4; r++) d[(row + r / 2 * 8) * 8 + 2 * word + r % 2] = sum[r];
}
