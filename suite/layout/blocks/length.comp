#version 450
#include "types.h"
layout(local_size_x = 1) in;
layout(LAYOUT, binding = 0) readonly buffer Block { float head; vec3 tail[]; };
layout(std430, binding = 1) buffer Seen { float seen[]; };

void main() {
  seen[0] = float(tail.length());
  seen[1] = tail[tail.length() - 1].x;
}
