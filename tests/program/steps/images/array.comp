#version 450
layout(binding = 1) uniform sampler2D both[2];
layout(binding = 2) uniform sampler2DShadow depths;
layout(binding = 3) buffer Out { float result[]; };

void main() {
  result[0] = textureLod(both[0], vec2(0.5), 0).r;
  for (int level = 0; level < 3; level++) result[1 + level] = textureLod(both[1], vec2(0.99), level).r;
  result[4] = textureLod(depths, vec3(0.5, 0.5, 0.25), 0);
  result[5] = textureLod(depths, vec3(0.5, 0.5, 0.75), 0);
}
