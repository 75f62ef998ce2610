// Neighbouring elements are written by threads far apart, and every third by none. 39 is the inverse of 23.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, result)) {
  uint place = GLOBAL_ID * 39u % 64u;
  if (place % 3u != 0u)
    result[place] = a[GLOBAL_ID];
}
