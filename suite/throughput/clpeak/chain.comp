#version 450
// The chain of chain.cl. GLSL's vectors end at four lanes, so wider ones are arrays of those.
#if ${T == f16}
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif

#define SCALAR ${spell(S)}
#define PART ${spell(T, min(N, 4))}
#define WIDTH ${min(N, 4)}
#define PARTS ${max(N / 4, 1)}

layout(local_size_x = 128) in;
layout(std430, binding = 0) writeonly buffer Sums { SCALAR sums[]; };
layout(push_constant) uniform Terms { SCALAR a, b, c, d; int rounds; };

#define MAD(y, m, c) (${STEP})
#define PAIR y[p] = MAD(y[p], there, first[p]); y[p] = MAD(y[p], back, second);

void main() {
  PART there = PART(a), back = PART(b), second = PART(d), first[PARTS];
  // Without `precise`, a compiler may multiply the factors together outside the loop.
  precise PART y[PARTS];
  for (int p = 0; p < PARTS; p++) {
    first[p] = PART(c) + PART(ivec4(0, 2, 4, 6) + 8 * p);
    y[p] = PART(gl_LocalInvocationID.x);
  }
  for (int turn = 0; turn < rounds; turn++) {
    for (int p = 0; p < PARTS; p++) {
      PAIR PAIR PAIR PAIR PAIR PAIR PAIR PAIR
    }
  }
  SCALAR sum = SCALAR(0);
  for (int p = 0; p < PARTS; p++) {
#if WIDTH == 1
    sum += SCALAR(y[p]);
#else
    for (int k = 0; k < WIDTH; k++) sum += SCALAR(y[p][k]);
#endif
  }
  sums[gl_GlobalInvocationID.x] = sum;
}
