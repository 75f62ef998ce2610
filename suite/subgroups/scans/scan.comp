#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "../../include/subgroup.h"
INPUT(0, V, a) OUTPUT(1, V, inclusive) OUTPUT(2, V, exclusive)
shared V totals[128];

V joined(V x, V y) { return JOIN; }

void main() {
  V mine = a[POSITION];
  V whole = subgroup${OP}(mine);
  V with = subgroupInclusive${OP}(mine);
  V without = subgroupExclusive${OP}(mine);
#if ${is_float(T) && (op == 'min' || op == 'max')}
  if (gl_SubgroupInvocationID == 0u)
    without = V(${op == 'min' ? 1000 : -1000});
#endif
  if (subgroupElect())
    totals[gl_SubgroupID] = whole;
  barrier();
  for (uint earlier = 0u; earlier < gl_SubgroupID; earlier++) {
    with = joined(with, totals[earlier]);
    without = joined(without, totals[earlier]);
  }
  inclusive[POSITION] = with;
  exclusive[POSITION] = without;
}
