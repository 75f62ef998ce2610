#version 450
layout(local_size_x = 16) in;
// GLSL, "Memory Qualifiers": without restrict, the compiler must assume that two blocks may be the same memory.
layout(std430, binding = 0) buffer Words { uint words[]; };
layout(std430, binding = 0) buffer Reals { float reals[]; };
layout(std430, binding = 1) buffer Seen { uint seen[]; };

void main() {
  uint n = gl_LocalInvocationIndex;
  uint before = words[n];
  reals[n] = float(n) + 0.5;
  seen[n] = words[n] + before;
}
