#include "../../include/portable.h"

KERNEL(INPUT(0, FROM, a) AND OUTPUT(1, TO, result)) {
  uint n = GLOBAL_ID;
  result[n] = REINTERPRET(a[n]) + CAST(TO, n);
}
