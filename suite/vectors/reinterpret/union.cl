#include "../../include/opencl.h"

kernel void reinterpret(global const FROM *a, global TO *result) {
  uint n = get_global_id(0);
  union { FROM given; TO taken; } both;
  both.given = a[n];
  result[n] = both.taken + (TO)(n);
}
