#version 450
#include "../../include/glsl.h"
layout(local_size_x = 1) in;
OUTPUT(0, V, seen) OUTPUT(1, uint, words)
layout(push_constant) uniform Values { uint before; V first; uint between; V second; };

void main() {
  seen[0] = first, seen[1] = second;
  words[0] = before, words[1] = between;
}
