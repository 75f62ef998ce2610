#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 16) in;
layout(binding = 0) uniform texture2D bgra;
layout(binding = 1) uniform texture2D bytes;
layout(binding = 2) uniform texture2D words;
layout(binding = 3) buffer Seen { ivec4 seen[3][16]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  ivec2 at = ivec2(i % 4, i / 4);
  seen[0][i] = ivec4(round(255 * texelFetch(bgra, at, 0)));
  seen[1][i] = ivec4(round(127 * texelFetch(bytes, at, 0)));
  seen[2][i] = ivec4(round(65535 * texelFetch(words, at, 0)));
}
