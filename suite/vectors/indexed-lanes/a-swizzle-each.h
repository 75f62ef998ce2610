// A compiler may merge the two branches into one, where the threads of a pair store at the same moment.
#include "../../include/portable.h"
#define TWO ${spell(T, 2)}

KERNEL(INPUT(0, S, a) AND OUTPUT(1, V, whole)) {
  uint n = GLOBAL_ID;
  if (n % 2u == 0u)
    whole[n / 2u].xz = CAST(TWO, a[n]);
  else
    whole[n / 2u].yw = CAST(TWO, a[n]);
}
