#version 450
#extension GL_EXT_spirv_intrinsics : require
#include "../../include/glsl.h"
// SignedZeroInfNanPreserve, and its capability.
spirv_execution_mode(capabilities = [4466], 4461, ${width(T)});
layout(local_size_x = 7) in;
INPUT(0, V, a) OUTPUT(1, V, result)

void main() {
  uint n = gl_GlobalInvocationID.x;
  V x = a[n];
  precise V values[6] = V[](x + V(0), x * V(0), x - x, V(0) - x, -x, x * V(-1));
  for (uint k = 0u; k < 6u; k++)
    result[6u * n + k] = values[k];
}
