// The store in the loop may alias the cells, so the values cannot simply be loaded again.
#include "../../include/portable.h"
#define FOUR ${spell(u32, 4)}
#define EIGHT(each, t) each(t, 0) each(t, 1) each(t, 2) each(t, 3) each(t, 4) each(t, 5) each(t, 6) each(t, 7)
#define EIGHTY(each) EIGHT(each, 0) EIGHT(each, 1) EIGHT(each, 2) EIGHT(each, 3) EIGHT(each, 4) \
                   EIGHT(each, 5) EIGHT(each, 6) EIGHT(each, 7) EIGHT(each, 8) EIGHT(each, 9)
#define LOAD(t, u) FOUR held##t##u = cells[8 * t + u + STRIDE * n];
#define USE(t, u) hash = hash * 3u ^ held##t##u;

KERNEL(OUTPUT(0, FOUR, cells) AND INPUT(1, uint, rounds) AND OUTPUT(2, FOUR, result)) {
  uint n = GLOBAL_ID;
  FOUR hash = CAST(FOUR, n);
  EIGHTY(LOAD)
  for (uint r = 0u; r <= rounds[n]; r++) {
    EIGHTY(USE)
    result[n] = hash;
  }
}
