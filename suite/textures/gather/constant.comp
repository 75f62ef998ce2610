#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform SAMPLER picture;
layout(binding = 1) buffer Seen { vec4 seen[7][32]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  vec2 corner = (vec2(gl_LocalInvocationID) + 1) / vec2(5, 3), centre = (vec2(gl_LocalInvocationID) + 0.5) / vec2(5, 3);
  seen[0][i] = textureGather(picture, corner);
  seen[1][i] = textureGather(picture, corner, 1);
  seen[2][i] = textureGather(picture, corner, 2);
  seen[3][i] = textureGather(picture, corner, 3);
  seen[4][i] = textureGatherOffset(picture, corner, ivec2(-8, 7), 1);
  seen[5][i] = textureLodOffset(picture, centre, 0, ivec2(7, -2));
  seen[6][i] = textureProjLodOffset(picture, vec3(2 * centre, 2), 0, ivec2(-1, 1));
}
