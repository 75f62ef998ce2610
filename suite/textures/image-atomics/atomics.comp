#version 450
#define WORD ${spell(T)}
layout(local_size_x = 32) in;
layout(binding = 0) buffer Given { WORD given[]; };
layout(binding = 1, LAYOUT) uniform IMAGE texels;
layout(binding = 2, LAYOUT) uniform IMAGE own;
layout(binding = 3) buffer Before { WORD before[]; };

void main() {
  uint i = gl_GlobalInvocationID.x, x = i % 4;
  WORD value = given[i];
  before[i] = imageAtomicCompSwap(own, ivec2(i, 0), WORD(i & ~1u), value);
  if (i / 4 % 3 == 0) return;
  imageAtomicAdd(texels, ivec2(x, 0), value);
  imageAtomicMin(texels, ivec2(x, 1), value);
  imageAtomicMax(texels, ivec2(x, 2), value);
  imageAtomicAnd(texels, ivec2(x, 3), value | ~WORD(0xf0));
  imageAtomicOr(texels, ivec2(x, 4), value & WORD(0xf000));
  imageAtomicXor(texels, ivec2(x, 5), value);
}
