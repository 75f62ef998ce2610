#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Given { uint given[]; };
layout(binding = 1, rgb10_a2ui) uniform writeonly uimage1D whole;
layout(binding = 2, r11f_g11f_b10f) uniform writeonly image3D floats;
layout(binding = 3, rg8i) uniform writeonly iimage2D pairs;

float small(uint word, int from, int size) {
  return ldexp(float((1u << size) + bitfieldExtract(word, from, size)), int(bitfieldExtract(word, from + size, 5)) - 15 - size);
}

void main() {
  int i = int(gl_LocalInvocationIndex);
  uint word = given[i];
  imageStore(whole, i, uvec4(word) >> uvec4(0, 10, 20, 30) & 1023u);
  imageStore(floats, ivec3(i % 2, i / 2 % 2, i / 4), vec4(small(word, 0, 6), small(word, 11, 6), small(word, 22, 5), 1));
  if (i % 2 == 0) imageStore(pairs, ivec2(i % 4, i / 4), ivec4(word) << ivec4(24, 16, 0, 0) >> 24);
}
