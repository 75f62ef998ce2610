#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) out vec4 colour;

// From SPIR-V 1.6 on the variable is volatile, and shows a demotion too.
#if BY == 0
#define IS_HELPER helperInvocationEXT()
#else
#define IS_HELPER gl_HelperInvocation
#endif

void main() {
  // The first answer must not be reused for the second question.
  bool before = IS_HELPER;
  if (int(gl_FragCoord.x) % 2 == 0) demote;
  float after = float(IS_HELPER);
  colour = vec4(before, abs(dFdxFine(after)), 0, 1);
}
