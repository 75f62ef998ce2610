#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "bindings.glsl"

void main() {
  uint i = gl_GlobalInvocationID.x;
  ELEMENT slots[N];
  for (uint k = 0; k < N; k++) {
    uint at = (turn[i] + k) % N;
    slots[at] = ELEMENT(16 * i + at);
  }
  result[i] = uint(slots[pick[i] % N]);
}
