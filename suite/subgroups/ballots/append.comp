#version 450
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "../../include/subgroup.h"
INPUT(0, uint, a) OUTPUT(1, uint, used) OUTPUT(2, uint, kept)

void main() [[maximally_reconverges]] {
  uint mine = a[POSITION];
  if (mine % 3u == 0u) {
    uvec4 here = subgroupBallot(true);
    uint start = atomicAdd(used[0], uint(subgroupElect()) * subgroupBallotBitCount(here));
    kept[subgroupBroadcastFirst(start) + subgroupBallotExclusiveBitCount(here)] = mine;
  }
}
