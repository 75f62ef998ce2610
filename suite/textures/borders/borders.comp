#version 450
layout(binding = 0) uniform sampler2D black;
layout(binding = 1) uniform sampler2D white;
layout(binding = 2) uniform sampler2D clear;
layout(binding = 3) uniform isampler2D signed_white;
layout(binding = 4) uniform usampler2D unsigned_white;
layout(binding = 5) buffer Seen { vec4 seen[]; };

void main() {
  seen[0] = textureLod(black, vec2(-1, 0.25), 0);
  seen[1] = textureLod(white, vec2(0.25, 2), 0);
  seen[2] = textureLod(clear, vec2(2, -1), 0);
  seen[3] = textureLod(signed_white, vec2(-1, 0.25), 0);
  seen[4] = textureLod(unsigned_white, vec2(0.25, -1), 0);
  seen[5] = textureGather(signed_white, vec2(0, 0.5), 2);
}
