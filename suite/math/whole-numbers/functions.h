#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, down) AND OUTPUT(2, V, up) AND OUTPUT(3, V, cut) AND OUTPUT(4, V, even)) {
  uint n = GLOBAL_ID;
  down[n] = floor(a[n]);
  up[n] = ceil(a[n]);
  cut[n] = trunc(a[n]);
  even[n] = TO_EVEN(a[n]);
}
