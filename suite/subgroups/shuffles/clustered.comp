#version 450
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#include "../../include/subgroup.h"
INPUT(0, V, a) OUTPUT(1, V, alone) OUTPUT(2, V, pairs) OUTPUT(3, V, fours)

void main() {
  V mine = a[POSITION];
  alone[POSITION] = subgroupClusteredAdd(subgroupQuadSwapHorizontal(mine), 1u);
  pairs[POSITION] = subgroupClusteredMax(mine, 2u);
  fours[POSITION] = subgroupClusteredAdd(mine, 4u);
}
