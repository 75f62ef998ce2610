#version 450
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, FROM, a) OUTPUT(1, TO, result)

void main() {
  result[gl_GlobalInvocationID.x] = EXPR(a[gl_GlobalInvocationID.x]);
}
