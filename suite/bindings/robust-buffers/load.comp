#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) BLOCK Words { ${spell(T, N)} words[1024]; };
layout(binding = 1) readonly buffer At { uint at[]; };
layout(binding = 2) buffer Seen { uvec${N} seen[2][8]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  seen[0][i] = uvec${N}(words[at[i]]);
  // Here every thread has the same index.
  for (uint k = 0; k < at.length(); k++) {
    uvec${N} word = uvec${N}(words[at[k]]);
    if (k == i) seen[1][i] = word;
  }
}
