#version 450
#include "../../include/glsl.h"
layout(local_size_x = X, local_size_y = Y, local_size_z = Z) in;
OUTPUT(0, uint, sizes)

// The dimension is known only at run time.
void main() {
  uint n = gl_GlobalInvocationID.x;
  if (n < 3u && gl_GlobalInvocationID.yz == uvec2(0u)) {
    sizes[n] = gl_WorkGroupSize[n];
    sizes[3u + n] = gl_NumWorkGroups[n];
  }
}
