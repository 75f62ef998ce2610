#version 450
#include "bindings.glsl"

// GLSL copies the whole array out of one call and into the next.
void fill(out uint slots[N], uint base, uint first) {
  for (uint k = 0; k < N; k++) {
    uint at = (first + k) % N;
    slots[at] = base + at;
  }
}

uint fetch(uint slots[N], uint at) { return slots[at]; }

void main() {
  uint i = gl_GlobalInvocationID.x;
  uint slots[N];
  fill(slots, 16 * i, turn[i]);
  result[i] = fetch(slots, pick[i] % N);
}
