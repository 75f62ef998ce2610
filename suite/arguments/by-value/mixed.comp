#version 450
#include "../../include/glsl.h"
layout(local_size_x = 1) in;
OUTPUT(0, int64_t, seen)
layout(push_constant) uniform Values { int8_t a; int64_t b; uint8_t c; int16_t d; int8_t e; int f; uint16_t g; float h; };

void main() {
  seen[0] = a, seen[1] = b, seen[2] = c, seen[3] = d, seen[4] = e, seen[5] = f, seen[6] = g, seen[7] = int64_t(h);
}
