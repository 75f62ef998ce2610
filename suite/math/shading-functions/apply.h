#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND INPUT(2, V, c) AND OUTPUT(3, V, result)) {
  V x = a[GLOBAL_ID], y = b[GLOBAL_ID], z = c[GLOBAL_ID];
  result[GLOBAL_ID] = EXPR;
}
