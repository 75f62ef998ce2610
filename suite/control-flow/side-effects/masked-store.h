// Half of the threads store nothing. Merging the stores into one must keep it so.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID;
  if (a[n] > 5u)
    result[n] += n;
  else if (a[n] == 1u)
    result[n] = 5u;
  else if (a[n] < 3u && n % 2u == 1u)
    result[n] = n;
}
