// fract writes floor(x) through a generic pointer, cast from a local, private or global one.
#include "flat-id.h"

kernel void fract_generic(global const V *x, global V *part, global V *whole) {
  size_t n = flat_local_id();
#if SPACE == 0
  local V shelf[64];
  V *slot = &shelf[n];
#elif SPACE == 1
  V mine;
  V *slot = &mine;
#else
  V *slot = &whole[n];
#endif
  part[n] = fract(x[n], slot);
#if SPACE == 0
  barrier(CLK_LOCAL_MEM_FENCE);
  whole[63 - n] = shelf[63 - n];
#elif SPACE == 1
  whole[n] = mine;
#endif
}
