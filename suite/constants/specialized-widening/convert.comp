#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(constant_id = 0) const uint base = 0x80000001u;
layout(std430, binding = 0) buffer Result { uint64_t wide; };

void main() {
  OTHER converted = OTHER(base);
  wide = uint64_t(converted);
}
