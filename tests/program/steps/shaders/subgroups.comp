#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Out { uint sum; };

void main() {
  if (subgroupElect()) atomicAdd(sum, gl_SubgroupSize);
}
