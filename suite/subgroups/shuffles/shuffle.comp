#version 450
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_quad : require
#include "../../include/subgroup.h"
INPUT(0, V, a) INPUT(1, uint, pick) OUTPUT(2, V, picked) OUTPUT(3, V, flipped)

void main() {
  V mine = a[POSITION];
  picked[POSITION] = subgroupShuffle(mine, subgroupQuadBroadcast(gl_SubgroupInvocationID, 0u) + pick[POSITION]);
  flipped[POSITION] = subgroupShuffleXor(mine, 2u);
}
