#version 450
layout(push_constant) uniform Values { layout(offset = 16) vec2 second; };
layout(location = 0) in Sent { flat mat2 turn; flat float shade[2]; } got;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(got.shade[1], got.turn * second, 1); }
