#version 450
#include "../pixel.h"
layout(lines) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in ivec2 at[];
layout(location = 0) flat out vec4 shade;

void main() {
  for (int k = 0; k < 3; k++) {
    gl_Position = corner(min(at[0].x, at[1].x), at[0].y, k);
    shade = vec4(gl_PrimitiveIDIn, at[0].y, 0, 1);
    EmitVertex();
  }
}
