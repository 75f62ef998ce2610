// A compiler that fails here says nothing about fract or its pointer.
#include "flat-id.h"

kernel void fract_by_hand(global const V *x, global V *part, global V *whole) {
  size_t n = flat_local_id();
  whole[n] = floor(x[n]);
  part[n] = fmin(x[n] - floor(x[n]), 0x1.fffffep-1f);
}
