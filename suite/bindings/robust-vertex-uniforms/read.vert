#version 450
#include "../../stages/pixel.h"
layout(binding = 0) uniform Table { vec4 table[64]; };
layout(location = 0) flat out vec4 shade;

void main() {
  gl_Position = centre(gl_VertexIndex, 0);
  gl_PointSize = 1;
  shade = table[STEP * gl_VertexIndex];
}
