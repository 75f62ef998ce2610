#version 450
#include "../../include/glsl.h"
layout(local_size_x = 32) in;
INPUT(0, V, a) INPUT(1, V, b) OUTPUT(2, V, larger) OUTPUT(3, uint, votes)

void main() {
  uint n = gl_GlobalInvocationID.x;
  bvec${N} less = lessThan(a[n], b[n]);
  larger[n] = mix(b[n], a[n], not(less));
  votes[n] = uint(any(less)) + 2u * uint(all(less)) + 4u * uint(a[n] == b[n]);
}
