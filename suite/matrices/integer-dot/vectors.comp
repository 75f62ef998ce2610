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
  uint n = gl_GlobalInvocationID.x;
  u8vec4 x = unpack8(a[n]), y = unpack8(b[n]);
  plain[3 * n] = dotEXT(x, y);
  plain[3 * n + 1] = dotEXT(i8vec4(x), i8vec4(y));
  plain[3 * n + 2] = dotEXT(i8vec4(x), y);
  saturated[3 * n] = dotAccSatEXT(x, y, c[n]);
  saturated[3 * n + 1] = dotAccSatEXT(i8vec4(x), i8vec4(y), int(c[n]));
  saturated[3 * n + 2] = dotAccSatEXT(i8vec4(x), y, int(c[n]));
}
