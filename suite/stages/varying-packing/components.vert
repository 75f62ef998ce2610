#version 450
#include "../pixel.h"
layout(location = 0, component = 0) flat out int first;
layout(location = 0, component = 1) flat out ivec2 middle;
layout(location = 0, component = 3) flat out int last;
layout(location = 1) out vec4 unread;
layout(location = 2) flat out vec4 simple;
layout(location = 3) flat out mat2 matrix;
struct Pair { int one; uvec2 two; };
layout(location = 5) flat out Pair pair;
layout(location = 7, component = 1) flat out int three[3];
layout(location = LAST, component = 3) flat out int two[2];

void main() {
  int x = gl_VertexIndex / 3;
  gl_Position = corner(x, gl_InstanceIndex, gl_VertexIndex % 3);
  first = x;
  middle = x + ivec2(1, 2);
  last = x + 3;
  unread = vec4(x);
  simple = vec4(7, x, 40, -x);
  matrix = mat2(10, 11, 12, 13) + x;
  pair = Pair(x + 20, x + uvec2(21, 22));
  for (int k = 0; k < 3; k++) three[(k + x) % 3] = x + 30 + (k + x) % 3;
  for (int k = 0; k < 2; k++) two[(k + x) % 2] = x + 40 + (k + x) % 2;
}
