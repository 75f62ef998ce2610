#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 32) in;
layout(buffer_reference, buffer_reference_align = 8) buffer Cells { ${spell(T)} at[]; };
layout(push_constant) uniform Values { Cells cells, before; };

void main() {
  uint i = gl_LocalInvocationIndex;
  if (i % 3 != 0) before.at[i] = atomicExchange(cells.at[i], ${spell(T)}(i));
}
