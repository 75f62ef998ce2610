#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { FROM given[]; };
layout(binding = 1) writeonly buffer Out { TO made[]; };

// The sum keeps the compiler from turning the whole into a plain copy.
void main() {
  uint i = gl_GlobalInvocationID.x;
  made[i] = FUNCTION(given[i]) + TO(i);
}
