#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer Source { SOURCE source[]; };
layout(std430, binding = 1) writeonly buffer Result { RESULT result[]; };

void main() {
  result[gl_LocalInvocationIndex] = RESULT(source[gl_LocalInvocationIndex]);
}
