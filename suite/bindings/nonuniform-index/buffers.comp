#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Seen { uvec2 seen[]; };
layout(binding = 1) buffer Counter { uint total; uint rest[]; } counters[3];
layout(set = 1, binding = 0) uniform Table { uvec4 words; } tables[3];

void main() {
  uint i = gl_LocalInvocationIndex, pick = (i + i / 5) % 3;
  atomicAdd(counters[nonuniformEXT(pick)].total, i);
  seen[i] = uvec2(tables[nonuniformEXT(pick)].words[i % 4], counters[nonuniformEXT(pick)].rest[0]);
}
