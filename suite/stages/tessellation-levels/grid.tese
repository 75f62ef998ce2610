#version 450
#include "../pixel.h"
layout(DOMAIN, point_mode) in;
layout(location = 0) flat out vec4 shade;

void main() {
  uvec2 at = uvec2(4 * gl_TessCoord.xy + 0.5);
  gl_Position = centre(at.x, at.y);
  gl_PointSize = 1;
  shade = vec4(at, gl_TessLevelOuter[0], gl_TessLevelOuter[at.x % 2]);
}
