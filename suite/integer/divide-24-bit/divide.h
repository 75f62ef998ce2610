#include "../../include/portable.h"

KERNEL(INPUT(0, uint, bottom) AND INPUT(1, uint, top) AND OUTPUT(2, uint, quotient)) {
  uint n = GLOBAL_ID;
  uint mask = (1u << BITS) - 1u;
  quotient[n] = (top[n] & mask) / (bottom[n] & mask);
}
