#include "../../include/portable.h"

KERNEL(INPUT(0, FROM, a) AND OUTPUT(1, TO, result)) {
  result[GLOBAL_ID] = CAST(TO, a[GLOBAL_ID]);
}
