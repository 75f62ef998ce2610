#version 450
#include "../pixel.h"
layout(lines, invocations = 4) in;
layout(triangle_strip, max_vertices = 12) out;
layout(location = 0) in ivec2 number[];
layout(location = 0) flat out vec3 shade;

void main() {
  int y = 4 * gl_PrimitiveIDIn + gl_InvocationID;
  for (int x = 0; x < (gl_PrimitiveIDIn + y) % 5; x++) {
    for (int k = 0; k < ((x + y) % 3 == 0 ? 2 : 3); k++) {
      gl_Position = corner(x, y, k);
      gl_PrimitiveID = 100 * y + x;
      shade = vec3(number[0].x, gl_InvocationID, k);
      EmitVertex();
    }
    EndPrimitive();
  }
}
