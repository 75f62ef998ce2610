// Each lane keeps the 32 bits of a ballot that are around it, so the results do not depend on the size of the warp.
#include "../warp.h"

extern "C" __global__ void run(const unsigned *a, unsigned *ballots, unsigned *votes, unsigned *peers, unsigned *active) {
  unsigned n = threadIdx.x, lane = n % warpSize, first = lane & 32, own = a[n];
  ballots[2 * n] = WHOLE(__ballot, own & 8) >> first;
  ballots[2 * n + 1] = WHOLE(__ballot, n < 40 || own > 11) >> first;

  // Only the last lane differs from the rest.
  bool last = lane == warpSize - 1;
  votes[n] = !!WHOLE(__any, last) | !!WHOLE(__all, !last) << 1 | !!WHOLE(__any, own > 15) << 2 | !!WHOLE(__all, own < 16) << 3;

  // A radix sort finds the lanes that have the same digit with one ballot for each bit.
  unsigned long long same = ~0ull;
  for (int bit = 0; bit < 4; bit++) {
    bool set = own >> bit & 1;
    unsigned long long those = WHOLE(__ballot, set);
    same &= set ? those : ~those;
  }
  peers[n] = same >> first;

  // In a branch, only the lanes that took it vote.
#ifdef __AMDGCN__
  if (own & 1) active[n] = __ballot(1) >> first;
#else
  unsigned odd = __ballot_sync(~0u, own & 1);
  if (own & 1) active[n] = __ballot_sync(odd, 1);
#endif
}
