#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, V, a) INPUT(1, V, b) OUTPUT(2, V, high) OUTPUT(3, V, low)

void main() {
  uint n = gl_GlobalInvocationID.x;
  ${is_signed(T) ? 'imulExtended' : 'umulExtended'}(a[n], b[n], high[n], low[n]);
}
