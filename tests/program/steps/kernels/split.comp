#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Counts { uint counts[]; };
layout(push_constant) uniform Values { uint n; };

void main() {
  uint i = gl_LocalInvocationID.x;
  if (i < 3) counts[i] = i == 0 ? n : 1;
}
