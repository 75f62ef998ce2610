#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, S, read) AND OUTPUT(2, V, written)) {
  uint n = GLOBAL_ID;
  V x = a[n];
  read[n] = x[n / N % N];
  x[n % N] = CAST(S, 100);
  written[n] = x;
}
