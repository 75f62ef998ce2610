#version 450
layout(push_constant) uniform Values { vec4 tint; };
layout(location = 0) out vec4 colour;

void main() {
  colour = tint;
}
