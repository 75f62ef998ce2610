#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Remainder { int remainder[]; };

void main() {
  remainder[0] = SHORT(1000) % SHORT(7);
  remainder[1] = SHORT(32767) % SHORT(2);
  remainder[2] = SHORT(20000) % SHORT(300);
  remainder[3] = SHORT(12345) % SHORT(1000);
}
