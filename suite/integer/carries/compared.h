// Compilers turn these comparisons into add-with-carry chains.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND OUTPUT(2, V, sum) AND OUTPUT(3, V, difference)) {
  V carry = CAST(V, 0);
  V borrow = CAST(V, 0);
  for (uint limb = 0u; limb < 4u; limb++) {
    uint k = 4u * GLOBAL_ID + limb;
    V added = a[k] + b[k];
    V total = added + carry;
    carry = CAST(V, added < a[k] || total < added);
    sum[k] = total;
    V taken = a[k] - b[k];
    difference[k] = taken - borrow;
    borrow = CAST(V, a[k] < b[k] || taken < borrow);
  }
}
