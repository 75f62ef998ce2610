#include "../../include/atomic.h"

#define UPDATE(cells) \
  V x = a[GLOBAL_ID], single = CAST(V, 1) << GLOBAL_ID % ${width(T)}u; \
  ATOMIC_ADD(cells[0], x); \
  ATOMIC_MIN(cells[1], x); \
  ATOMIC_MAX(cells[2], x); \
  if (GLOBAL_ID % 3u == 0u) { \
    ATOMIC_AND(cells[3], ~single); \
    ATOMIC_OR(cells[4], single); \
  } \
  ATOMIC_XOR(cells[5], x);
