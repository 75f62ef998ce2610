#version 450
#include "../pixel.h"
layout(location = 0) out float corrected;
layout(location = 1) noperspective out float linear;
layout(location = 2) flat out float provoking;

void main() {
  int k = gl_VertexIndex;
  gl_Position = place(16 * vec2(k == 1, k == 2)) * (1 << k);
  corrected = linear = float(k == 1);
  provoking = 5 + k;
}
