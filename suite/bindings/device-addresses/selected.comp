#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 32) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { int at[]; };
layout(push_constant) uniform Values { Words even, odd, seen; };

void main() {
  int i = int(gl_LocalInvocationIndex);
  Words mine = i % 2 == 0 ? even : odd;
  atomicAdd(mine.at[0], i);
  atomicMin(mine.at[1], -1000 * i);
  seen.at[i] = mine.at[33 - i];
}
