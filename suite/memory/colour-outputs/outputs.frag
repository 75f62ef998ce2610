#version 450
layout(location = 0) out VECTOR colour;

void main() {
  // A different number for each pixel and channel.
  ivec4 wide = (int(gl_FragCoord.x) + 16 * int(gl_FragCoord.y)) * ivec4(1, 3, 5, 7) + ivec4(0, 1, 2, 3);
  colour = VALUE;
}
