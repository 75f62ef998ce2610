// fract writes floor(x) through a pointer to local, private or global memory.
#include "flat-id.h"

kernel void fract_named(global const V *x, global V *part, global V *whole) {
  size_t n = flat_local_id();
#if SPACE == 0
  // Each work-item fills the slot that its mirror image hands on.
  local V shelf[64];
  part[n] = fract(x[n], &shelf[n]);
  barrier(CLK_LOCAL_MEM_FENCE);
  whole[63 - n] = shelf[63 - n];
#elif SPACE == 1
  V slot;
  part[n] = fract(x[n], &slot);
  whole[n] = slot;
#else
  part[n] = fract(x[n], &whole[n]);
#endif
}
