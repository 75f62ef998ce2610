#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Totals { uint totals[]; };
layout(binding = 1) uniform Table { uvec4 table[4]; };
layout(binding = 2) uniform utexture2D picture;

void main() {
  uint i = gl_LocalInvocationIndex;
  totals[i] += table[3 - i / 4][3 - i % 4] + texelFetch(picture, ivec2(i / 4, i % 4), 0).r;
}
