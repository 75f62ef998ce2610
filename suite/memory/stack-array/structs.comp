#version 450
#include "bindings.glsl"

struct Record {
  uint tag;
  float weight;
  uint steps[3];
};

void main() {
  uint i = gl_GlobalInvocationID.x;
  Record records[N];
  for (uint k = 0; k < N; k++) {
    uint at = (turn[i] + k) % N;
    records[at] = Record(at, float(i + at), uint[3](at, at + 1, at + 2));
  }
  Record chosen = records[pick[i] % N];
  result[i] = uint(chosen.weight) + 1000 * chosen.tag + 100000 * chosen.steps[turn[i] % 3];
}
