#version 450
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 16) in;
layout(binding = 0) uniform texture2D rgb;
layout(binding = 1) uniform texture2D wide;
layout(binding = 2) uniform texture2D floats;
layout(binding = 3) buffer Seen { vec4 seen[3][16]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  ivec2 at = ivec2(i % 4, i / 4);
  seen[0][i] = round(vec4(31, 63, 31, 1) * texelFetch(rgb, at, 0));
  seen[1][i] = round(vec4(1023, 1023, 1023, 3) * texelFetch(wide, at, 0));
  seen[2][i] = texelFetch(floats, at, 0);
}
