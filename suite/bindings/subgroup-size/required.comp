#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Total { uint total; };
layout(binding = 1) buffer Seen { uvec4 seen[]; };

void main() {
  uint i = gl_GlobalInvocationID.x, part = subgroupAdd(i);
  seen[i] = uvec4(gl_NumSubgroups * gl_SubgroupSize, subgroupBallotBitCount(subgroupBallot(true)) - gl_SubgroupSize,
                  subgroupExclusiveAdd(1u) - gl_SubgroupInvocationID, subgroupBallotBitCount(gl_SubgroupGeMask) + gl_SubgroupInvocationID - gl_SubgroupSize);
  if (gl_SubgroupInvocationID == 0) atomicAdd(total, part);
}
