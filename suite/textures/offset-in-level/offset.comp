#version 450
layout(local_size_x = 12) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Seen { int seen[3][12]; };

void main() {
  int i = int(gl_LocalInvocationIndex), level = i % 3;
  vec2 first = 0.5 / vec2(12 >> level, 8 >> level);
  seen[0][i] = int(SCALE * textureLodOffset(picture, first, level, ivec2(4, -1)).r + 0.5);
  seen[1][i] = int(SCALE * textureGradOffset(picture, first, vec2(0), vec2(0, 1.7 * first.y), ivec2(4, -1)).r + 0.5);
  seen[2][i] = int(SCALE * texelFetchOffset(picture, ivec2(2, 0), level, ivec2(-1, 1)).r + 0.5);
}
