// An atomic multiply. Some thread succeeds in every round, so this needs no promise of forward progress.
#include "../../include/atomic.h"

KERNEL(INPUT(0, V, a) AND OUTPUT(1, V, product)) {
  V seen = CAST(V, 1), assumed;
  do {
    assumed = seen;
    seen = COMPARE_EXCHANGE(product[0], assumed, assumed * a[GLOBAL_ID]);
  } while (seen != assumed);
}
