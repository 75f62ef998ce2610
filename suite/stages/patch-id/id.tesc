#version 450
layout(vertices = 1) out;
layout(location = 0) in ivec2 number[];
layout(location = 0) out ivec2 ids[];

void main() {
  ids[gl_InvocationID] = ivec2(number[0].x / 3, gl_PrimitiveID);
  gl_TessLevelOuter = float[](1, 1, 1, 1);
  gl_TessLevelInner = float[](1, 1);
}
