#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Weights { uint weights[]; };
layout(binding = 1) buffer Order { uint order[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  weights[i] = i * i + 1;
  if (i < 8) order[i] = 15 - 2 * i;
}
