#version 450
layout(local_size_x = 32) in;
layout(binding = 0) uniform sampler1D line;
layout(binding = 1) uniform sampler2D plane;
layout(binding = 2) uniform usampler3D volume;
layout(binding = 3) buffer Seen { int seen[10][32]; };

void main() {
  int i = int(gl_LocalInvocationIndex), level = i * 3 % 7 - 1;
  float step = ldexp(0.85, level - 4);
  seen[0][i] = int(textureLod(line, 0.3, level).r);
  seen[1][i] = int(255 * textureLod(plane, vec2(0.3), level).r + 0.5);
  seen[2][i] = int(textureLod(volume, vec3(0.3), level).r);
  seen[3][i] = int(textureGrad(line, 0.3, 0, -step).r);
  seen[4][i] = int(255 * textureGrad(plane, vec2(0.3), vec2(step, 0), vec2(0)).r + 0.5);
  seen[5][i] = int(255 * textureGrad(plane, vec2(0.3), vec2(step / 2, 0), vec2(0, -4 * step)).r + 0.5);
  seen[6][i] = int(textureGrad(volume, vec3(0.3), vec3(0), vec3(0, 0, step)).r);
  seen[7][i] = int(255 * textureProjGrad(plane, vec3(1, 1, 4), vec2(step, 0), vec2(0)).r + 0.5);
  seen[8][i] = int(texelFetch(line, 0, clamp(level, 0, 4)).r);
  seen[9][i] = int(texelFetch(volume, ivec3(0), clamp(level, 0, 4)).r);
}
