#version 450
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;

void main() {
  for (int k = 0; k < 3; k++) {
    gl_Position = gl_in[k].gl_Position;
    gl_PrimitiveID = gl_PrimitiveIDIn;
    EmitVertex();
  }
}
