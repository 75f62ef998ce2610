#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(constant_id = 0) const int depth = 7;
layout(std430, binding = 0) buffer Result { uint level[]; };

void main() {
  level[gl_LocalInvocationIndex] = min(20u * gl_LocalInvocationIndex, uint(PIXEL((1 << depth) - 1)));
}
