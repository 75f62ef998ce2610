#include "../../include/portable.h"
#define C(x) CAST(V, x)

CONSTANT V large[12] = {C(3), C(-1), C(100), C(-128), C(0), C(127), C(-77), C(8), C(8), C(21), C(-2), C(55)};
CONSTANT V few[3] = {C(-4), C(9), C(2)};

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, int, result)) {
  uint k = a[GLOBAL_ID];
  result[GLOBAL_ID] = 1000 * CAST(int, large[k]) + CAST(int, few[k % 3u]);
}
