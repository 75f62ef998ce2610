#include "../../include/portable.h"

// The shifts leave 16-bit values, and show the compiler that they are.
KERNEL(INPUT(0, int, a) AND INPUT(1, int, b) AND OUTPUT(2, uint, quotient) AND OUTPUT(3, uint, rest)) {
  uint n = GLOBAL_ID;
  uint top = CAST(uint, a[n] >> 16), bottom = CAST(uint, b[n] >> 16);
  quotient[n] = top / bottom;
  rest[n] = top % bottom;
}
