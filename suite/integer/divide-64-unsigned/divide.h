#include "../../include/portable.h"

// The shifts leave 16-bit values, and show the compiler that they are.
KERNEL(INPUT(0, int, top) AND INPUT(1, int, bottom) AND OUTPUT(2, U64, quotient)) {
  uint n = GLOBAL_ID;
  quotient[n] = CAST(U64, top[n] >> 16) / CAST(U64, bottom[n] >> 16);
}
