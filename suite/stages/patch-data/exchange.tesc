#version 450
layout(vertices = MADE) out;
layout(location = 0) in ivec2 number[];
layout(location = 0) out int own[];
layout(location = 1) patch out ivec3 facts;
layout(location = 2) patch out int next[MADE];

// An outer level of zero discards the sixth patch.
void main() {
  own[gl_InvocationID] = number[gl_InvocationID % gl_PatchVerticesIn].x + 100 * gl_InvocationID;
  barrier();
  next[gl_InvocationID] = own[(gl_InvocationID + 1) % MADE];
  if (gl_InvocationID == MADE - 1) {
    int total = 0;
    for (int k = 0; k < MADE; k++) total += own[k];
    facts = ivec3(total, gl_PatchVerticesIn, number[0].y);
    gl_TessLevelOuter = float[](1, gl_PrimitiveID == 5 ? 0 : 1, 1, 0);
    gl_TessLevelInner = float[](1, 1);
  }
}
