#version 450
#include "../../include/glsl.h"
layout(local_size_x = 12) in;
INPUT(0, S, a) OUTPUT(1, S, result)

// Each thread changes one entry and one column of its own matrix, both chosen at run time.
void main() {
  uint n = gl_LocalInvocationIndex, column = n / 3u;
  ${MAT}4x3 m;
  for (int k = 0; k < 12; k++)
    m[k / 3][k % 3] = a[k];
  S top = m[column].x;
  m[column][n % 3u] += S(100);
  m[column] += top;
  m[1] -= top;
  result[n] = m[column][n % 3u] + top;
}
