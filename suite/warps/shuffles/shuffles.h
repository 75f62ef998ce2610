// The widths are at most 32, so the results do not depend on the size of the warp.
#include "../warp.h"

extern "C" __global__ void run(const unsigned long long *a, const int *from, unsigned long long *moved, int *scanned, float *summed) {
  int n = threadIdx.x;
  unsigned long long own = a[n];
  moved[4 * n] = WHOLE(__shfl, own, from[n], 32);
  moved[4 * n + 1] = WHOLE(__shfl_up, own, 3, 16);
  moved[4 * n + 2] = WHOLE(__shfl_down, own, 5, 8);
  moved[4 * n + 3] = WHOLE(__shfl_xor, own, 21, 32);

  int prefix = from[n];
  float total = from[n];
  for (int apart = 1; apart < 32; apart *= 2) {
    int before = WHOLE(__shfl_up, prefix, apart, 32);
    if (n % 32 >= apart) prefix += before;
    total += WHOLE(__shfl_xor, total, apart, 32);
  }
  scanned[n] = prefix;
  summed[n] = total;
}
