#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int16 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { int x[]; };
layout(binding = 1) buffer Out { uint16_t field[]; };

void main() {
  uint n = gl_GlobalInvocationID.x;
  uint64_t product = uint64_t(int64_t(int16_t(x[n]))) * 56ul;
  field[n] = uint16_t(product >> ${shift});
}
