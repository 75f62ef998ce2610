#version 450
#if AFTER == 3
#extension GL_EXT_maximal_reconvergence : require
#define RECONVERGES [[maximally_reconverges]]
#else
#define RECONVERGES
#endif
layout(push_constant) uniform Settings { int one; };
layout(location = 0) out vec4 colour;

// x times y, by a way on which the pixels of a quad part and meet again.
int product(ivec2 at) {
#if AFTER == 0
  return at.x * at.y * one;
#elif AFTER == 1
  int result;
  if ((at.x + at.y) % 2 == one) result = at.x * at.y;
  else result = (at.x + one) * at.y - at.y;
  return result;
#elif AFTER == 2
  int sum = 0;
  for (int turn = 0; turn < at.x; turn += one) sum += at.y;
  return sum;
#elif AFTER == 3
  for (int turn = 0; turn < 64; turn += one) {
    if (turn == at.y) return turn * at.x;
  }
  return -1;
#else
  int multiples[32];
  for (int k = 0; k < 32; k += one) multiples[k] = k * at.y;
  return multiples[at.x & 31];
#endif
}

void main() RECONVERGES {
  float height = float(product(ivec2(gl_FragCoord.xy)));
  colour = vec4(dFdxFine(height), dFdyFine(height), fwidthFine(height), dFdyFine(dFdxFine(height)));
}
