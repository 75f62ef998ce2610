#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, V, a) OUTPUT(1, V, fraction) OUTPUT(2, I, exponent) OUTPUT(3, V, part) OUTPUT(4, V, whole) OUTPUT(5, V, rebuilt)

void main() {
  uint n = gl_GlobalInvocationID.x;
  fraction[n] = frexp(a[n], exponent[n]);
  part[n] = modf(a[n], whole[n]);
  rebuilt[n] = ldexp(fraction[n], exponent[n] - 3);
}
