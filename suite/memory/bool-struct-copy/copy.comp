#version 450
layout(local_size_x = 1) in;
struct Option { uvec2 levels; FLAG enabled; };
layout(std140, binding = 0) buffer Defaults { Option preset; };
layout(std430, binding = 1) buffer State { Option current; };
layout(std430, binding = 2) buffer Result { uint enabled; };

void main() {
  current = preset;
  enabled = uint(current.enabled);
}
