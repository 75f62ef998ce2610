#version 450
#include "../pixel.h"
layout(triangles) in;
layout(location = 0) in ivec2 ids[];
layout(location = 0) flat out vec4 shade;

void main() {
  gl_Position = corner(ids[0].x % WIDTH, ids[0].x / WIDTH, gl_TessCoord.y > 0.5 ? 1 : gl_TessCoord.z > 0.5 ? 2 : 0);
  shade = vec4(ids[0].y, 0, 0, 1);
}
