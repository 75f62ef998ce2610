#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, V, a) OUTPUT(1, I, ones) OUTPUT(2, I, highest) OUTPUT(3, I, lowest) OUTPUT(4, V, mirrored)

void main() {
  uint n = gl_GlobalInvocationID.x;
  ones[n] = bitCount(a[n]);
  highest[n] = findMSB(a[n]);
  lowest[n] = findLSB(a[n]);
  mirrored[n] = bitfieldReverse(a[n]);
}
