#version 450
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "../../include/subgroup.h"
INPUT(0, uint, a) OUTPUT(1, uint, totals)

// However the active lanes are grouped, each is counted once. The sum of a constant depends on how many they are.
void tally(uint mine) {
  uint sum = subgroupAdd(mine), lanes = subgroupAdd(1u), least = subgroupMin(mine);
  if (subgroupElect()) {
    atomicAdd(totals[0], sum);
    atomicAdd(totals[1], lanes);
    atomicMin(totals[2], least);
  }
}

void main() [[maximally_reconverges]] {
  uint mine = a[POSITION];
#if WAY == 0
  if (mine % 4u != 0u)
    tally(mine);
#elif WAY == 1
  if (mine % 4u == 0u)
    return;
  tally(mine);
#else
  for (uint k = 0u; k < mine % 4u; k++)
    tally(mine);
#endif
}
