// Each loop alone is below the limit.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, rounds) AND INPUT(1, uint, terms) AND OUTPUT(2, uint, total)) {
  uint sum = 0u;
  uint each = rounds[GLOBAL_ID] / 2u;
  for (uint r = 0u; r < each; r++)
    sum += terms[r % 4u];
  for (uint left = each; left > 0u; left--)
    sum += terms[left % 4u];
  total[GLOBAL_ID] = sum;
}
