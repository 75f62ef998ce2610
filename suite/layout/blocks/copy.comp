#version 450
#include "types.h"
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer Tight { vec4 tight[]; };
layout(LAYOUT, binding = 1) buffer Block { Nest nests[]; };

void main() {
  vec4 v = tight[gl_LocalInvocationIndex];
  nests[gl_LocalInvocationIndex] = Nest(v.x, Pair(v.yz, v.w));
}
