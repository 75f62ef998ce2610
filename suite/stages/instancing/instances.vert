#version 460
#include "../pixel.h"
layout(location = 0) in uint of_vertex;
layout(location = 1) in uint of_instance;
layout(location = 0) flat out vec4 shade;

void main() {
  gl_Position = centre(gl_VertexIndex, gl_InstanceIndex);
  gl_PointSize = 1;
  shade = vec4(of_vertex, of_instance, gl_BaseVertex, gl_BaseInstance + gl_DrawID);
}
