#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0, LAYOUT) uniform readonly uimage2D image;
layout(binding = 1) uniform usampler2D picture;
layout(binding = 2, LAYOUT) uniform writeonly uimage2D written;
layout(binding = 3) buffer Seen { uvec4 seen[3][32]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  ivec2 at = ivec2(gl_LocalInvocationID) - ivec2(2, 1);
  seen[0][i] = imageLoad(image, at);
  seen[1][i] = texelFetch(picture, at, 0);
  seen[2][i] = texelFetch(picture, at, 1);
  imageStore(written, at, uvec4(i));
}
