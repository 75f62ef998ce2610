// An exclusive scan of each group's words, up a tree and down again, which begins at that group's start. The size
// of the group is read at run time, so the loops stay loops.
#include "../../include/portable.h"
#define SHARED uint tree[THREADS + THREADS / 32]
// One word of padding in 32 spreads a level of the tree over the banks.
#define NODE(at) tree[(at) + (at) / 32u]

SHARING_KERNEL(INPUT(0, uint, sizes) AND INPUT(1, uint, words) AND INPUT(2, uint, starts) AND OUTPUT(3, uint, sums) AND
               OUTPUT(4, uint, totals)) {
  DECLARE_SHARED
  uint own = LOCAL_ID, size = sizes[0];
  NODE(own) = words[GLOBAL_ID];
  for (uint apart = 1u; apart < size; apart *= 2u) {
    BARRIER();
    uint at = (own + 1u) * 2u * apart - 1u;
    if (at < THREADS) NODE(at) += NODE(at - apart);
  }
  BARRIER();
  if (own == 0u) {
    totals[GROUP_ID] = NODE(THREADS - 1u);
    NODE(THREADS - 1u) = starts[GROUP_ID];
  }
  for (uint apart = size / 2u; apart > 0u; apart /= 2u) {
    BARRIER();
    uint at = (own + 1u) * 2u * apart - 1u;
    if (at < THREADS) {
      uint left = NODE(at - apart);
      NODE(at - apart) = NODE(at);
      NODE(at) += left;
    }
  }
  BARRIER();
  sums[GLOBAL_ID] = NODE(own);
}
