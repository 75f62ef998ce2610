#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#include "../../include/glsl.h"
layout(local_size_x = 64) in;
INPUT(0, float, a) OUTPUT(1, float, cells)

#if SHARED
shared float shelf[3];
#endif

void main() {
  uint n = gl_LocalInvocationIndex;
#if SHARED
  if (n < 3u)
    shelf[n] = cells[n];
  barrier();
  OP(shelf[n % 3u], a[n]);
  barrier();
  if (n < 3u)
    cells[n] = shelf[n];
#else
  OP(cells[n % 3u], a[n]);
#endif
}
