#version 450
#include "../pixel.h"
layout(location = 0) out float ramps[2];

void main() {
  int k = gl_VertexIndex;
  gl_Position = place(16 * vec2(k == 1, k == 2)) * vec3(1, W, W * W)[k];
  ramps = float[](float(k == 1), 1 + float(k == 1));
}
