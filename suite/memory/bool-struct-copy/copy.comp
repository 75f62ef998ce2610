#version 450
layout(local_size_x = 4) in;
struct Option { uvec2 levels; FLAG enabled; };
layout(std140, binding = 0) buffer Defaults { Option preset[4]; };
layout(std430, binding = 1) buffer State { Option current[4]; };
layout(std430, binding = 2) buffer Result { uint enabled[4]; };

void main() {
  uint n = gl_LocalInvocationIndex;
  current[n] = preset[n];
  enabled[n] = uint(bool(current[n].enabled));
}
