#version 450
#extension GL_EXT_integer_dot_product : require
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, uint, a)
INPUT(1, uint, b)
INPUT(2, uint, c)
OUTPUT(3, uint, plain)
OUTPUT(4, uint, saturated)

void main() {
  uint n = gl_GlobalInvocationID.x, x = a[n], y = b[n];
  plain[3 * n] = dotPacked4x8EXT(x, y);
  plain[3 * n + 1] = dotPacked4x8EXT(int(x), int(y));
  plain[3 * n + 2] = dotPacked4x8EXT(int(x), y);
  saturated[3 * n] = dotPacked4x8AccSatEXT(x, y, c[n]);
  saturated[3 * n + 1] = dotPacked4x8AccSatEXT(int(x), int(y), int(c[n]));
  saturated[3 * n + 2] = dotPacked4x8AccSatEXT(int(x), y, int(c[n]));
}
