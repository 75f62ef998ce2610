#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(std430, binding = 0) readonly buffer Given { uint given[]; };
layout(std430, binding = 1) buffer Sum { uint sum[]; };

void main() {
  // The variable hides the constant from the front end, so that the optimiser folds the cast.
  ${spell(FROM)} bias = ${spell(FROM)}(VALUE);
  sum[gl_LocalInvocationIndex] = ${spell(TO)}(bias) + ${spell(TO)}(given[gl_LocalInvocationIndex]);
}
