#version 450
#include "../../include/glsl.h"
layout(local_size_x = 24) in;
INPUT(0, uint, a) OUTPUT(1, uint, result)
shared uint shelf[24];

uint mirrored(uint x) {
  shelf[gl_LocalInvocationIndex] = x;
  barrier();
  x = shelf[23u - gl_LocalInvocationIndex];
  barrier();
  return x;
}

void main() {
  uint once = mirrored(a[gl_GlobalInvocationID.x]);
  result[gl_GlobalInvocationID.x] = once + 1000u * mirrored(once + 1u);
}
