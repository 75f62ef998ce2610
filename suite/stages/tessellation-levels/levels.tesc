#version 450
layout(vertices = 4) out;

void main() {
  gl_TessLevelOuter[gl_InvocationID] = LEVEL;
  if (gl_InvocationID < 2) gl_TessLevelInner[gl_InvocationID] = LEVEL;
}
