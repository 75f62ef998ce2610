#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(constant_id = 0) const bool FLAG = false;
layout(constant_id = 1) const int64_t WIDE = 0;
layout(constant_id = 2) const double factor = 0;
layout(binding = 0) buffer Out { int sum; };

void main() {
  if (FLAG) sum += int(WIDE) * int(factor);
}
