#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const int8_t BYTE = int8_t(1);
layout(constant_id = 1) const uint16_t SHORT = 1us;
layout(constant_id = 2) const int64_t LONG = 1l;
layout(constant_id = 3) const float16_t HALF = 1.0hf;
layout(constant_id = 4) const double DOUBLE = 1.0lf;
layout(binding = 0) buffer Seen { int64_t seen[8]; };

void main() {
  seen = int64_t[](int64_t(BYTE), int64_t(uint(SHORT)), LONG, int64_t(HALF + HALF), int64_t(DOUBLE), LONG >> 36,
                   int64_t(BYTE / int8_t(3)), LONG + int64_t(BYTE));
}
