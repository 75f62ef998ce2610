#version 450
// 8 by 8 triangles on a picture of 24 by 24, each round the centre of the middle pixel of its own 3 by 3.
void main() {
  int speck = gl_VertexIndex / 3;
  vec2 corner = vec2[](vec2(-0.375, -0.375), vec2(0.375, -0.375), vec2(0, 0.375))[gl_VertexIndex % 3];
  vec2 centre = 3 * vec2(speck % 8, speck / 8) + 1.5;
  gl_Position = vec4((centre + corner) / 12 - 1, 0, 1);
}
