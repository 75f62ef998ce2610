#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#include "../../include/subgroup.h"
INPUT(0, uint, a) OUTPUT(1, uint, by_count) OUTPUT(2, uint, by_mask) OUTPUT(3, uint, own_bit)
shared uint totals[128];

void main() {
  uvec4 ballot = subgroupBallot(a[POSITION] == 1u);
  own_bit[POSITION] = uint(subgroupBallotBitExtract(ballot, gl_SubgroupInvocationID)) + 2u * uint(subgroupInverseBallot(ballot));
  uint below = subgroupBallotExclusiveBitCount(ballot);
  uint up_to = subgroupBallotBitCount(ballot & gl_SubgroupLeMask);
  uint whole = subgroupBallotBitCount(ballot);
  if (subgroupElect())
    totals[gl_SubgroupID] = whole;
  barrier();
  uint start = 0u;
  for (uint earlier = 0u; earlier < gl_SubgroupID; earlier++)
    start += totals[earlier];
  by_count[POSITION] = start + below;
  by_mask[POSITION] = start + up_to;
}
