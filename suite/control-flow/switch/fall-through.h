// Each case that a thread passes through leaves a digit.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, trail = 0u;
  switch (a[n]) {
  case 0u: trail = 10u * trail + 1u;
  case 1u: trail = 10u * trail + 2u;
  case 2u: trail = 10u * trail + 3u; break;
  case 3u: trail = 10u * trail + 4u;
  case 4u: trail = 10u * trail + 5u; break;
  case 5u: trail = 10u * trail + 6u;
  }
  result[n] = 10000u * n + trail;
}
