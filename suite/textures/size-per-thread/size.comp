#version 450
layout(local_size_x = 16) in;
layout(binding = 0) uniform sampler3D volume;
layout(binding = 1) buffer Asked { int asked[]; };
layout(binding = 2) buffer Seen { ivec4 seen[]; };

void main() {
  uint i = gl_LocalInvocationIndex;
  seen[i] = ivec4(textureSize(volume, asked[i]), textureQueryLevels(volume));
}
