#version 450
#include "../../include/glsl.h"
layout(local_size_x = 32) in;
OUTPUT(0, uint, seen)
layout(push_constant) uniform Values { uint table[16]; };

// Vulkan wants a uniform index into a push constant array, so each thread picks from a copy.
void main() {
  uint n = gl_GlobalInvocationID.x;
  uint copy[16] = table;
  seen[n] = copy[n * 7u % 16u];
}
