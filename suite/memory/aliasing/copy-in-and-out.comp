#version 450
#include "../../include/glsl.h"
layout(local_size_x = 16) in;
OUTPUT(0, uint, cells) OUTPUT(1, uint, seen)
uint kept;

// Parameters are copies: the variable that was passed changes only at the return.
uint bump(inout uint x, uint same) {
  x += 10u;
  return same + kept;
}

void next(uint x, out uint after) { after = x + 1u; }

void main() {
  uint n = gl_LocalInvocationIndex, after;
  kept = cells[n];
  next(kept, after);
  seen[n] = bump(kept, kept) + 1000u * after;
  cells[n] = kept;
}
