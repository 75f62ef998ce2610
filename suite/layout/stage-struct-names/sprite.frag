#version 450
layout(location = 0) in struct { vec2 place; float fade; } RECEIVED;
layout(location = 0) out vec4 colour;

void main() { colour = RECEIVED.fade * RECEIVED.place.xyxy; }
