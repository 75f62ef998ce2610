#include "../../include/portable.h"

KERNEL(INPUT(0, int, x) AND OUTPUT(1, int, field)) {
  field[GLOBAL_ID] = x[GLOBAL_ID] >> 28 & 0xff;
}
