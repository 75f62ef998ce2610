// A thread that left the inner loop joins the next outer round, unless it left that loop too.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, passed = 0u, row;
  for (row = 0u; row < 4u; row++) {
    uint column = 0u;
    while (column < 4u) {
      if (a[(n + 4u * row + column) % 64u] > 200u)
        break;
      column++;
    }
    if (column == 0u)
      break;
    passed += column;
  }
  result[n] = 100u * row + passed;
}
