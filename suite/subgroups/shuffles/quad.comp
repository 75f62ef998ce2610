#version 450
#extension GL_KHR_shader_subgroup_quad : require
#include "../../include/subgroup.h"
INPUT(0, V, a) OUTPUT(1, V, third) OUTPUT(2, V, across) OUTPUT(3, V, below) OUTPUT(4, V, opposite)

void main() {
  V mine = a[POSITION];
  third[POSITION] = subgroupQuadBroadcast(mine, 2u);
  across[POSITION] = subgroupQuadSwapHorizontal(mine);
  below[POSITION] = subgroupQuadSwapVertical(mine);
  opposite[POSITION] = subgroupQuadSwapDiagonal(mine);
}
