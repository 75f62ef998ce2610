#include "../../include/portable.h"

KERNEL(INPUT(0, uint, gap) AND OUTPUT(1, uint, cells)) {
  uint from = 8u * GLOBAL_ID, to = from + gap[GLOBAL_ID];
  cells[to] = cells[from] + 1u;
  cells[to + 1u] = cells[from + 1u] + 1u;
  cells[to + 2u] = cells[from + 2u] + 1u;
  cells[to + 3u] = cells[from + 3u] + 1u;
}
