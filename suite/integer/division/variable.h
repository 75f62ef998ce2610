// No GPU divides integers in one instruction: a float reciprocal is refined and then corrected.
#include "../../include/portable.h"

KERNEL(INPUT(0, V, a) AND INPUT(1, V, b) AND OUTPUT(2, V, quotient) AND OUTPUT(3, V, rest)) {
  uint n = GLOBAL_ID;
  quotient[n] = a[n] / b[n];
  rest[n] = a[n] % b[n];
}
