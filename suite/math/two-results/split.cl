#include "../../include/opencl.h"

kernel void split(global const V *a, global V *fraction, global I *exponent, global V *part, global V *whole, global V *rebuilt) {
  local V shelf[64];
  size_t n = get_global_id(0);
  fraction[n] = frexp(a[n], &exponent[n]);
  part[n] = modf(a[n], &shelf[n]);
  whole[n] = shelf[n];
  rebuilt[n] = ldexp(fraction[n], exponent[n] - 3);
}
