#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Words { uint words[]; };
layout(binding = 1) buffer Counters { uint counters[]; };
layout(binding = 2) buffer At { uint at[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  words[at[i]] = 100 + i;
  atomicAdd(counters[at[i]], 2);
  if (i == 5) words[16] = 9;
}
