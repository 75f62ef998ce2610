#version 450
layout(location = 0) in float corrected;
layout(location = 1) noperspective in float linear;
layout(location = 2) flat in float provoking;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(corrected, linear, provoking, gl_FragCoord.w); }
