#include "../../include/portable.h"

KERNEL(INPUT(0, U64, bits) AND INPUT(1, U64, count) AND OUTPUT(2, U64, left) AND OUTPUT(3, U64, right)) {
  uint n = GLOBAL_ID;
  left[n] = count[n] < CAST(U64, 64) ? bits[n] << count[n] : CAST(U64, 0);
  right[n] = count[n] > CAST(U64, 63) ? CAST(U64, 0) : bits[n] >> count[n];
}
