#version 450
layout(local_size_x = 16) in;
layout(binding = 0) uniform Limits { uint end, weight; };
layout(binding = 1) buffer Totals { uint totals[]; };
layout(push_constant) uniform Values { uint first; };

void main() {
  uint i = gl_LocalInvocationIndex;
  for (uint k = first; k < end; k++) totals[i] += (k + i) * weight;
}
