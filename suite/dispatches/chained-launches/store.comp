#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Totals { uint totals[]; };
layout(binding = 1) buffer Table { uint table[]; };
layout(binding = 2, r32ui) uniform writeonly uimage2D picture;

void main() {
  uint i = gl_LocalInvocationIndex;
  table[15 - i] = 3 * totals[i];
  imageStore(picture, ivec2(i / 4, i % 4), uvec4(7 * totals[i]));
}
