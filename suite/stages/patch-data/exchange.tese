#version 450
#include "../pixel.h"
layout(triangles) in;
layout(location = 0) in int own[];
layout(location = 1) patch in ivec3 facts;
layout(location = 2) patch in int next[MADE];
layout(location = 0) flat out vec4 shade;

void main() {
  int x = gl_PrimitiveID;
  gl_Position = corner(x, facts.z, gl_TessCoord.y > 0.5 ? 1 : gl_TessCoord.z > 0.5 ? 2 : 0);
  shade = vec4(own[x % MADE], next[x % MADE], facts.x, 100 * facts.y + gl_PatchVerticesIn);
}
