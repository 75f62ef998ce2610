// A thread that has returned must take no part in the store at the end.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID;
  for (uint row = 0u; row < 4u; row++)
    for (uint column = 0u; column < 4u; column++)
      if (a[(n + 4u * row + column) % 64u] > 200u) {
        result[n] = 10u * row + column;
        return;
      }
  result[n] = 7777u;
}
