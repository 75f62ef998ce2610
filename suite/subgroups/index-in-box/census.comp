#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = X, local_size_y = Y, local_size_z = Z) in;
layout(std430, binding = 0) buffer Counts { uint out_of_range, shared_index, unused_index, threads; };

const uint THREADS = X * Y * Z;
shared uint leaders[THREADS];

void main() {
  uint n = gl_LocalInvocationIndex;
  bool leads = subgroupElect();
  atomicAdd(threads, 1);
  leaders[n] = 0;
  barrier();
  if (gl_SubgroupID >= gl_NumSubgroups) atomicAdd(out_of_range, 1);
  if (leads && gl_SubgroupID < THREADS) atomicAdd(leaders[gl_SubgroupID], 1);
  barrier();
  if (leaders[n] > 1) atomicAdd(shared_index, 1);
  if (leaders[n] == 0 && n < gl_NumSubgroups) atomicAdd(unused_index, 1);
}
