#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#include "../../include/subgroup.h"
INPUT(0, uint, a) OUTPUT(1, uint, ends)

void main() {
  uvec4 ballot = subgroupBallot(a[POSITION] == 1u);
  uint start = subgroupBroadcast(POSITION, 0u);
  if (ballot != uvec4(0u)) {
    atomicMin(ends[0], start + subgroupBallotFindLSB(ballot));
    atomicMax(ends[1], start + subgroupBallotFindMSB(ballot));
  }
}
