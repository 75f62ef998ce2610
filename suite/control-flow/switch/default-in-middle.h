// The default is fallen into and out of, and must not take the threads of the labels below it.
#include "../../include/portable.h"

KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  uint n = GLOBAL_ID, trail = 0u;
  switch (a[n]) {
  case 0u: trail = 10u * trail + 1u;
  default: trail = 10u * trail + 2u;
  case 2u: trail = 10u * trail + 3u; break;
  case 4u: trail = 10u * trail + 4u; break;
  }
  result[n] = 10000u * n + trail;
}
