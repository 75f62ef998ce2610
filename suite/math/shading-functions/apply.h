// The buffers hold four lanes, since GLSL and HLSL disagree on the room that three take.
#include "../../include/portable.h"
#define FOUR ${spell(T, 4)}

KERNEL(INPUT(0, FOUR, a) AND INPUT(1, FOUR, b) AND INPUT(2, FOUR, c) AND OUTPUT(3, FOUR, result)) {
  V x = a[GLOBAL_ID].xyz, y = b[GLOBAL_ID].xyz, z = c[GLOBAL_ID].xyz;
  result[GLOBAL_ID] = FOUR(EXPR, S(0));
}
