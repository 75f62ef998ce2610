#version 450
// As touch.cl.
layout(local_size_x = 128) in;
layout(std430, binding = 0) buffer Words { uvec4 words[]; };

void main() {
  words[gl_GlobalInvocationID.x] = words[gl_GlobalInvocationID.x] * 3 + 1;
}
