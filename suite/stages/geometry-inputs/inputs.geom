#version 450
#include "../pixel.h"
layout(INPUT) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in ivec2 number[];
layout(location = 0) flat out vec4 shade;

void main() {
  ivec2 sums = ivec2(0);
  for (int k = 0; k < number.length(); k++) sums[k % STEP] += number[k].x;
  for (int k = 0; k < 3; k++) {
    gl_Position = corner(gl_PrimitiveIDIn, number[0].y, k);
    shade = vec4(sums, number[1].y, 1);
    EmitVertex();
  }
}
