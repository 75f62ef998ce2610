#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform SAMPLER picture;
layout(binding = 1) buffer Seen { vec4 seen[2][32]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  ivec2 id = ivec2(gl_LocalInvocationID);
  vec2 corner = (vec2(id) + 1) / vec2(5, 3);
  seen[0][i] = textureGatherOffset(picture, corner, ivec2(id.y - 2, 3 - id.x), 1);
  seen[1][i] = textureGatherOffsets(picture, corner, ivec2[](ivec2(-3, 1), ivec2(0, -8), ivec2(2, 0), ivec2(7, 2)));
}
