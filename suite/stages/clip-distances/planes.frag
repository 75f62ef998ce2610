#version 450
in float gl_ClipDistance[CLIPS];
in float gl_CullDistance[2];
layout(location = 0) out vec4 colour;

void main() { colour = vec4(gl_ClipDistance[0], gl_ClipDistance[CLIPS - 1], gl_CullDistance[0], 1); }
