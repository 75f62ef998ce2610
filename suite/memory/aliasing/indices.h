#include "../../include/portable.h"

KERNEL(INPUT(0, uint, pick) AND OUTPUT(1, uint, cells) AND OUTPUT(2, uint, seen)) {
  uint n = GLOBAL_ID, first = 4u * n + pick[n] / 4u, second = 4u * n + pick[n] % 4u;
  cells[first] += 1u;
  cells[second] = 7u;
  seen[n] = cells[first];
}
