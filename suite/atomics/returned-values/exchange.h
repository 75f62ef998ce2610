#include "../../include/atomic.h"

KERNEL(OUTPUT(0, V, cells)) {
  cells[GLOBAL_ID] = EXCHANGE(cells[128], cells[GLOBAL_ID] + CAST(V, 1000));
}
