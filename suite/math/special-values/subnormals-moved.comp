#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, V, a) OUTPUT(1, V, result)

V swapped(V x) { return x.yx; }

void main() {
  uint n = gl_GlobalInvocationID.x;
  result[n] = n % 3u == 0u ? swapped(a[n]) : a[n];
}
