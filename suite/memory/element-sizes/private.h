// Over the threads, every element is read after a store to every element.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, result)) {
  uint n = GLOBAL_ID;
  V mine[7];
  for (uint k = 0u; k < 7u; k++)
    mine[k] = a[k];
  mine[n % 7u] = a[n];
  result[n] = mine[n / 7u % 7u];
}
