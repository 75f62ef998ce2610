#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Seen { uvec2 seen[]; };
layout(binding = 1, r32ui) uniform uimage2D images[3];

void main() {
  uint i = gl_LocalInvocationIndex, pick = (i + i / 5) % 3;
  imageAtomicAdd(images[nonuniformEXT(pick)], ivec2(1, 0), i);
  seen[i] = uvec2(imageLoad(images[nonuniformEXT(pick)], ivec2(0)).r, imageSize(images[nonuniformEXT(pick)]).x);
}
