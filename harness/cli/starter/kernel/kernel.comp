#version 450
layout(local_size_x = 64) in;
layout(std430, binding = 0) readonly buffer Input { uint a[]; };
layout(std430, binding = 1) writeonly buffer Output { uint result[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  result[i] = a[i] * uint(FACTOR) + i;
}
