#version 450
layout(location = 0) out ivec2 number;

void main() { number = ivec2(gl_VertexIndex, gl_InstanceIndex); }
