#version 450
#include "../../include/glsl.h"
layout(local_size_x = 1) in;
INPUT(0, S, a) INPUT(1, S, v) OUTPUT(2, S, on_right) OUTPUT(3, S, on_left) OUTPUT(4, S, square)

void main() {
  ${MAT}${C}x${R} m;
  for (int k = 0; k < C * R; k++)
    m[k / R][k % R] = a[k];
  ${spell(T, 4)} all_four = ${spell(T, 4)}(v[0], v[1], v[2], v[3]);
  ${spell(T, R)} tall = ${spell(T, R)}(all_four), column = m * ${spell(T, C)}(all_four);
  ${spell(T, C)} row = tall * m;
  ${MAT}${R} both = m * transpose(m) + outerProduct(tall, tall + S(1));
  for (int k = 0; k < R; k++)
    on_right[k] = column[k];
  for (int k = 0; k < C; k++)
    on_left[k] = row[k];
  for (int k = 0; k < R * R; k++)
    square[k] = both[k / R][k % R];
}
