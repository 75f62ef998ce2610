#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Given { vec4 given[]; };
layout(binding = 1, rgba8) uniform writeonly image2D bytes;
layout(binding = 2, rgba8_snorm) uniform writeonly image2D signed_bytes;
layout(binding = 3, rgba16f) uniform writeonly image2D halves;

void main() {
  uint i = gl_LocalInvocationIndex;
  ivec2 at = ivec2(i % 4, i / 4);
  imageStore(bytes, at, given[i]);
  imageStore(signed_bytes, at, given[i]);
  imageStore(halves, at, given[i]);
}
