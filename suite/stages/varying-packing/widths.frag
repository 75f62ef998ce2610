#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) flat in ${spell(T, 4)} four;
layout(location = 2) flat in ${spell(T, 3)} three;
layout(location = 4) flat in ${spell(T)} one;
layout(location = 5) flat in ${spell(T, 2)} pairs[2];
layout(location = 7) flat in int after;
layout(location = 0) out ivec4 colour;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  colour = ivec4[](ivec4(four), ivec4(three, one), ivec2(pairs[at.x % 2]).xyxy, ivec4(after))[at.y];
}
