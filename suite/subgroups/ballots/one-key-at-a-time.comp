#version 450
#extension GL_EXT_maximal_reconvergence : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#include "../../include/subgroup.h"
INPUT(0, uint, a) OUTPUT(1, uint, bins)

void main() [[maximally_reconverges]] {
  uint mine = a[POSITION], key = mine % 5u;
  while (true) {
    if (key == subgroupBroadcastFirst(key)) {
      uint sum = subgroupAdd(mine);
      if (subgroupElect())
        atomicAdd(bins[key], sum);
      break;
    }
  }
}
