#version 450
#include "../pixel.h"
layout(location = 0) in VECTOR given[4];
layout(location = 0) flat out vec4 shade;

void main() {
  gl_Position = centre(gl_VertexIndex, gl_InstanceIndex);
  gl_PointSize = 1;
  shade = vec4(ivec4(round(vec4[](SCALES)[gl_InstanceIndex] * given[gl_InstanceIndex])));
}
