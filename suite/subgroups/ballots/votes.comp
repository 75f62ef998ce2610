#version 450
#extension GL_KHR_shader_subgroup_vote : require
#include "../../include/subgroup.h"
INPUT(0, V, a) OUTPUT(1, uint, subgroups)

void main() {
  V mine = a[POSITION];
  bool some_odd = subgroupAny(mine != V(5));
  bool all_five = subgroupAll(mine == V(5));
  // A subgroup of one lane always agrees with itself.
  bool mixed = gl_SubgroupSize == 1u ? some_odd : !subgroupAllEqual(mine);
  if (subgroupElect()) {
    atomicAdd(subgroups[0], uint(some_odd));
    atomicAdd(subgroups[1], uint(!all_five));
    atomicAdd(subgroups[2], uint(mixed));
  }
}
