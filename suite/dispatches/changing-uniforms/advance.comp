#version 450
layout(binding = 0) buffer Limits { uvec2 limits; };

void main() { limits += uvec2(2, 1); }
