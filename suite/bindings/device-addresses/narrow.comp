#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(buffer_reference, scalar, buffer_reference_align = 1) buffer Bytes { u8vec3 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 2) buffer Words { u16vec3 at[]; };
layout(push_constant) uniform Values { Bytes bytes; Words words; };

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i % 4 != 0) words.at[i] = u16vec3(uvec3(bytes.at[i].zyx) + 256 * uint(bytes.at[1].z));
}
