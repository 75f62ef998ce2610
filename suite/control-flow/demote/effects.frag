#version 450
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_terminate_invocation : enable
#include "goes.h"
layout(std430, binding = 0) buffer Marks { uint marks[]; };
layout(location = 0) out vec4 colour;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int index = 32 * at.y + at.x;
  colour = vec4(1, 0, 0, 1);
  WRITE;
  if (goes(at)) LEAVE;
  index += 1024;
  WRITE;
}
