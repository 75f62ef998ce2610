#version 450
layout(location = 0, component = 0) flat in int first;
layout(location = 0, component = 1) flat in ivec2 middle;
layout(location = 0, component = 3) flat in int last;
layout(location = 2) flat in vec4 simple;
layout(location = 3) flat in mat2 matrix;
struct Pair { int one; uvec2 two; };
layout(location = 5) flat in Pair pair;
layout(location = 7, component = 1) flat in int three[3];
layout(location = LAST, component = 3) flat in int two[2];
layout(location = 0) out ivec4 colour;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  colour = ivec4[](ivec4(first, middle, last), ivec4(simple), ivec4(matrix), ivec4(pair.two, three[at.x % 3], two[at.x % 2]))[at.y];
}
