#version 450
layout(vertices = 1) out;
layout(location = 0) in vec4 given[];
layout(location = 0) out vec4 shade[];

void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position;
  shade[gl_InvocationID] = given[0];
  gl_TessLevelOuter = float[](2, 2, 2, 2);
  gl_TessLevelInner = float[](2, 2);
}
