#version 450
layout(location = 0) flat in ivec4 shade;
layout(location = 0) out ivec4 colour;

void main() { colour = shade; }
