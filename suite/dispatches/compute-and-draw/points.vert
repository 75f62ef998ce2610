#version 450
layout(location = 0) in uint given;
layout(location = 0) flat out uint weight;

void main() {
  gl_Position = vec4((gl_VertexIndex + 0.5) / 8 - 1, 0, 0, 1);
  gl_PointSize = 1;
  weight = given;
}
