// A compiler writes the row of zeros in a different form from the others.
#include "../../include/portable.h"

CONSTANT int table[4][3] = {{1, 2, 3}, {0, 0, 0}, {-7, 8, 0}, {10, 0, 12}};

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, int, result)) {
  uint k = a[GLOBAL_ID];
  result[GLOBAL_ID] = table[k / 3u][k % 3u];
}
