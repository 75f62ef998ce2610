#include "../../include/portable.h"

KERNEL(INPUT(0, S, a) AND OUTPUT(1, V, whole)) {
  uint n = GLOBAL_ID;
  whole[n / N][n % N] = a[n];
}
