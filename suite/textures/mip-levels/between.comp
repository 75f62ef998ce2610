#version 450
layout(local_size_x = 32) in;
layout(binding = 0) uniform sampler2D bytes;
layout(binding = 1) uniform sampler2D halves;
layout(binding = 2) buffer Seen { float seen[2][32]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  float level = i * 5 % 17 * 0.25 - 0.5;
  seen[0][i] = 255 * textureLod(bytes, vec2(0.3), level).r;
  seen[1][i] = textureLod(halves, vec2(0.3), level).r;
}
