#version 450
#include "../../include/glsl.h"
layout(local_size_x = X, local_size_y = Y, local_size_z = Z) in;
OUTPUT(0, uint, local_id) OUTPUT(1, uint, group_id) OUTPUT(2, uint, flat_id)

uint digits(uvec3 v) { return v.x + 1000u * v.y + 1000000u * v.z; }

void main() {
  uvec3 id = gl_GlobalInvocationID;
  uint n = (id.z * Y * GY + id.y) * X * GX + id.x;
  local_id[n] = digits(gl_LocalInvocationID);
  group_id[n] = digits(gl_WorkGroupID);
  flat_id[n] = gl_LocalInvocationIndex;
}
