#include "../../include/portable.h"

KERNEL(INPUT(0, uint, rounds) AND INPUT(1, uint, terms) AND OUTPUT(2, uint, total)) {
  uint sum = 0u;
  for (uint r = 0u; r < rounds[GLOBAL_ID]; r++)
    sum += terms[r % 4u];
  total[GLOBAL_ID] = sum;
}
