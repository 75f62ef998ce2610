#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "../pixel.h"
layout(location = 0) flat out ${spell(T, 4)} four;
layout(location = 2) flat out ${spell(T, 3)} three;
layout(location = 4) flat out ${spell(T)} one;
layout(location = 5) flat out ${spell(T, 2)} pairs[2];
layout(location = 7) flat out int after;

void main() {
  int x = gl_VertexIndex / 3;
  gl_Position = corner(x, gl_InstanceIndex, gl_VertexIndex % 3);
  four = ${spell(T, 4)}(x + ivec4(-4, -3, -2, -1));
  three = ${spell(T, 3)}(x + ivec3(10, 11, 12));
  one = ${spell(T)}(x + 20);
  pairs[0] = ${spell(T, 2)}(x + ivec2(30, 31));
  pairs[1] = ${spell(T, 2)}(x + ivec2(32, 33));
  after = x;
}
