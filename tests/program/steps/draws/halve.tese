#version 450
layout(quads) in;
layout(location = 0) in vec4 given[];
layout(location = 0) out vec4 shade;

// The left half of the picture.
void main() {
  gl_Position = gl_in[0].gl_Position + vec4(gl_TessCoord.x, 2 * gl_TessCoord.y, 0, 0);
  shade = given[0];
}
