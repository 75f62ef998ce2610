#version 450
#include "../pixel.h"
layout(triangles) in;
layout(location = 0) in float own[];
patch in Facts { layout(location = 3) vec2 first; layout(location = 1) float second; } facts;
layout(location = 0) flat out vec4 shade;

void main() {
  gl_Position = corner(gl_PrimitiveID, 0, gl_TessCoord.y > 0.5 ? 1 : gl_TessCoord.z > 0.5 ? 2 : 0);
  shade = vec4(facts.first, facts.second, own[1]);
}
