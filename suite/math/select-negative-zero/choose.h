#include "../../include/portable.h"

KERNEL(INPUT(0, float, in) AND OUTPUT(1, float, out)) {
  float x = in[LOCAL_ID];
  out[LOCAL_ID] = x < 0.0f ? BELOW : x;
}
