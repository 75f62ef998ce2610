#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Seen { uvec4 seen[]; };
layout(binding = 1) uniform utexture2D pictures[3];
layout(binding = 2) uniform sampler samplers[2];

#define PICTURE pictures[nonuniformEXT(pick)]

void main() {
  uint i = gl_LocalInvocationIndex, pick = (i + i / 5) % 3;
  seen[i].x = textureLod(nonuniformEXT(usampler2D(PICTURE, samplers[nonuniformEXT(i % 2)])), vec2(1.125, 0.5), 0).r;
  seen[i].y = textureSize(PICTURE, 0).x;
  seen[i].z = texelFetch(PICTURE, ivec2(1, 0), 0).r;
  seen[i].w = textureGather(nonuniformEXT(usampler2D(PICTURE, samplers[0])), vec2(1.0 / (pick + 2), 0)).y;
}
