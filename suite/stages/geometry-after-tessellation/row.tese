#version 450
layout(isolines) in;
layout(location = 0) out ivec2 at;

void main() { at = ivec2(WIDTH * gl_TessCoord.x + 0.5, gl_PrimitiveID); }
