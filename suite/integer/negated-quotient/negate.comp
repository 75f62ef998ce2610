#version 450
layout(local_size_x = 16) in;
layout(std430, binding = 0) readonly buffer Given { ${spell(T)} given[]; };
layout(std430, binding = 1) buffer Negated { ${spell(T)} negated[]; };

void main() {
  ${spell(T)} x = given[gl_LocalInvocationIndex];
  negated[gl_LocalInvocationIndex] = -(QUOTIENT);
}
