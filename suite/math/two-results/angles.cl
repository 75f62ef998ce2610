#include "../../include/opencl.h"

kernel void angles(global const V *a, global V *sine, global V *cosine, global V *rest, global I *turns) {
  size_t n = get_global_id(0);
  I quotient;
  sine[n] = sincos(a[n], &cosine[n]);
  rest[n] = remquo(a[n], (V)0.75f, &quotient);
  turns[n] = quotient % 128;
}
