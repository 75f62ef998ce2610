#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 0) in vec4 given[];
layout(location = 0) out vec4 shade;

void main() {
  for (int k = 0; k < 3; k++) {
    gl_Position = gl_in[k].gl_Position.yxzw;
    shade = given[k];
    EmitVertex();
  }
}
