#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Picks { uint picks[]; };
layout(binding = 1) buffer Seen { uint seen[]; };
layout(binding = 2) buffer List { uint head; uvec2 pairs[]; } lists[2];

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i % 4 >= FIRST) seen[i] = lists[picks[i]].pairs.length();
}
