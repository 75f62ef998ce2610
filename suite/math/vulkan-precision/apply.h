#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND OUTPUT(2, V, result)) {
  V x = a[GLOBAL_ID], y = b[GLOBAL_ID];
  result[GLOBAL_ID] = EXPR;
}
