#version 450
layout(local_size_x = 24) in;
layout(std430, binding = 0) coherent buffer Cells { uint a[]; };
layout(std430, binding = 1) buffer Result { uint result[]; };

void main() {
  uint n = gl_GlobalInvocationID.x;
  uint mine = a[n];
  a[n] = 2u * mine;
  // barrier() orders only shared memory, so the buffer needs a release before it and an acquire after it.
  memoryBarrierBuffer();
  barrier();
  memoryBarrierBuffer();
  result[n] = a[gl_WorkGroupID.x * 24u + 23u - gl_LocalInvocationID.x] + mine;
}
