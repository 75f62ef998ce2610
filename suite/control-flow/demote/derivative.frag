#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#include "goes.h"
layout(push_constant) uniform Settings { int one; };
layout(location = 0) out vec4 colour;

// SPIR-V promises that a quad meets again only at a merge block, so this has no early return.
void leave_if(bool condition) {
  if (condition) demote;
}

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  // Helpers must still compute this factor, which is 1, after they are demoted.
  int factor = 0;
#if PLACE == 0
  if (goes(at)) demote;
  factor += one;
#elif PLACE == 1
  for (int turn = 0; turn < 4 * one; turn++) {
    if (goes(at) && turn == at.x % 4) demote;
    factor = turn - 2;
  }
#elif PLACE == 2
  leave_if(goes(at));
  factor += one;
#else
  switch (goes(at) ? 1 + at.y % 2 : 0) {
  case 1:
    demote;
    factor = one;
    break;
  case 2:
    demote;
  default:
    factor += one;
  }
#endif
  float product = float(at.x * at.y * factor);
  colour = vec4(dFdxFine(product), dFdyFine(product), helperInvocationEXT(), 1);
}
