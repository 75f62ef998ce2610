#version 450
#include "types.h"
layout(local_size_x = 1) in;
layout(LAYOUT, binding = 0) readonly buffer Block { MEMBERS };
layout(std430, binding = 1) buffer Seen { float seen[]; };

void main() {
  float values[] = float[](READ);
  for (int k = 0; k < values.length(); k++)
    seen[k] = values[k];
}
