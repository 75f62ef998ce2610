#version 450
layout(location = 0) flat out int layer;

void main() {
  layer = gl_InstanceIndex;
  gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, vec3(0.5, 0.75, 0.25)[layer], 1);
}
