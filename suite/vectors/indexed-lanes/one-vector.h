#include "../../include/portable.h"

KERNEL(INPUT(0, S, a) AND OUTPUT(1, V, whole)) {
  whole[0][GLOBAL_ID] = a[GLOBAL_ID];
}
