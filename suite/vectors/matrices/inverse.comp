#version 450
#include "../../include/glsl.h"
layout(local_size_x = 1) in;
INPUT(0, float, a) OUTPUT(1, float, volume) OUTPUT(2, float, identity)

void main() {
  mat${R} m;
  for (int k = 0; k < R * R; k++)
    m[k / R][k % R] = a[k];
  volume[0] = determinant(m);
  mat${R} product = inverse(m) * m;
  for (int k = 0; k < R * R; k++)
    identity[k] = product[k / R][k % R];
}
