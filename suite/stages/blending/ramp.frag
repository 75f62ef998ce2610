#version 450
layout(location = 0, index = 0) out vec4 colour;
#if SECOND
layout(location = 0, index = 1) out vec4 second;
#endif

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  colour = ((at.x + 3 * at.y + ivec4(0, 5, 10, 15)) % 16 - 6) * 0.125;
#if SECOND
  second = colour.abgr;
#endif
}
