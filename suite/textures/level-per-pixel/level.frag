#version 450
layout(binding = 0) uniform sampler2D levels;
layout(location = 0) out float seen;

void main() {
  ivec2 cell = ivec2(gl_FragCoord.xy);
  int level = (cell.x + 2 * cell.y) % 4;
  seen = READ.r;
}
