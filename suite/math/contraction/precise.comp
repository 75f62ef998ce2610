#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, V, a) INPUT(1, V, c) INPUT(2, V, tiny) OUTPUT(3, V, apart) OUTPUT(4, V, absorbed)

void main() {
  uint n = gl_GlobalInvocationID.x;
  precise V unfused = a[n] * a[n] + c[n];
  precise V lost = (a[n] + tiny[n]) - a[n];
  apart[n] = unfused;
  absorbed[n] = lost;
}
