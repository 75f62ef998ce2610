#version 450
#extension GL_EXT_terminate_invocation : enable
// `one` is 1, which the compiler cannot know. So every pixel that dies is killed.
layout(push_constant) uniform Settings { int one; };
layout(location = 0) out vec4 colour;

// A discarded pixel may go on as a helper invocation (Vulkan, "Shader Termination"), so its loops need another exit.
// terminateInvocation ends it for good, and may be a loop's only exit.
#if BOUNDED
int turns_taken = 0;
#define GOES_ON (turns_taken++ < 16 * one)
#else
#define GOES_ON true
#endif

void spin() {
  do {
    if (one > 0) KILL;
  } while (GOES_ON);
}

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  bool dies = at.x < 64 || (at.x < 128 && (at.x + at.y) % 2 == 1) || (at.x < 192 && at.x % 8 == 3 && at.y == 5);
  int green = at.x;
#if SHAPE == 0
  switch (dies ? one : 0) {
  case 1:
    while (GOES_ON) {
      if (one > 0) KILL;
    }
    break;
  default:
    break;
  }
#elif SHAPE == 1
  while (dies && GOES_ON) {
    if (one > 0) KILL;
  }
#elif SHAPE == 2
  for (int outer = 0; outer < 3 * one; outer++) {
    while (dies && outer == at.x % 3 && GOES_ON) {
      if (one > 0) KILL;
    }
  }
#elif SHAPE == 3
  if (dies) spin();
#elif SHAPE == 4
  // Neighbours die on different turns, while the others go on counting.
  green = 0;
  for (int turn = 0; turn < 8 * one; turn++) {
    if (dies && turn == at.x % 8) KILL;
    green += (at.x + turn) / 8;
  }
#elif SHAPE == 5
  switch (dies ? 1 + at.x % 2 : 3 * (at.y % 2)) {
  case 1:
    green += one;
  case 2:
    while (GOES_ON) {
      if (green >= at.x) KILL;
    }
  case 3:
    green += one;
  default:
    green -= at.y % 2;
  }
#elif SHAPE == 6
  for (int turn = 0; dies && GOES_ON; turn += one) {
    if (turn < at.x % 4) continue;
    KILL;
  }
#else
  if (dies) KILL;
#endif
  colour = vec4(one, green, 0, 1);
}
