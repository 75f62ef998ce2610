#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Picks { uint picks[]; };
layout(binding = 1) buffer Seen { uint seen[]; };
layout(binding = 2) DECLARE;

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i % 4 >= FIRST) {
    uint pick = picks[i];
    seen[i] = READ;
  }
}
