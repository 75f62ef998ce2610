#version 450
layout(vertices = 2) out;
layout(location = 0) out float own[];
patch out Facts { layout(location = 3) vec2 first; layout(location = 1) float second; } facts;

void main() {
  own[gl_InvocationID] = gl_PrimitiveID + 39 + gl_InvocationID;
  if (gl_InvocationID == 0) {
    facts.first = gl_PrimitiveID + vec2(10, 20);
    facts.second = gl_PrimitiveID + 30;
    gl_TessLevelOuter = float[](1, 1, 1, 1);
    gl_TessLevelInner = float[](1, 1);
  }
}
