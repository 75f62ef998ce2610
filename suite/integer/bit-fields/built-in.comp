#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, V, a) INPUT(1, int, at) INPUT(2, int, size) OUTPUT(3, V, extracted) OUTPUT(4, V, inserted)

void main() {
  uint n = gl_GlobalInvocationID.x;
  extracted[n] = bitfieldExtract(a[n], at[n], size[n]);
  inserted[n] = bitfieldInsert(a[n], ~a[n], at[n], size[n]);
}
