#version 450
layout(local_size_x = 7) in;
layout(binding = 0) uniform sampler2DShadow depths;
layout(binding = 1) buffer Given { float given[]; };
layout(binding = 2) buffer Seen { vec4 seen[7][3]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  float reference = given[i];
  for (int k = 0; k < 4; k++) seen[i][0][k] = textureLod(depths, vec3(0.25 + 0.5 * vec2(k % 2, k / 2), reference), 0);
  seen[i][1] = textureGather(depths, vec2(0.5), reference);
  seen[i][2] = vec4(textureLod(depths, vec3(-1, 0.25, reference), 0),
                    textureLodOffset(depths, vec3(0.25, 0.25, reference), 0, ivec2(1, 0)),
                    textureProjLod(depths, vec4(0.5, 1.5, 2 * reference, 2), 0),
                    textureGrad(depths, vec3(0.75, 0.75, reference), vec2(0), vec2(0)));
}
