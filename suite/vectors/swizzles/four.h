#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, repeated) AND OUTPUT(2, V, rotated) AND OUTPUT(3, V, summed) AND OUTPUT(4, V, partial)) {
  uint n = GLOBAL_ID;
  V x = a[n], y = x;
  repeated[n] = x.wzyx.xwwy;
  y.yzx = y.xyz;
  rotated[n] = y;
  y = x;
  y.wy += y.xw;
  summed[n] = y;
  partial[n].zx = x.wy;
}
