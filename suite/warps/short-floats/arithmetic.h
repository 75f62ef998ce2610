#if ${SHORT == 'f16'}
#ifndef __HIPCC_RTC__
#include <${ext == 'cu' ? 'cuda_fp16.h' : 'hip/hip_fp16.h'}>
#endif
typedef __half One;
typedef __half2 Pair;
#define NARROW __float2half
#else
#include <${ext == 'cu' ? 'cuda_bf16.h' : 'hip/hip_bf16.h'}>
typedef ${ext == 'cu' ? '__nv' : '__hip'}_bfloat16 One;
typedef ${ext == 'cu' ? '__nv' : '__hip'}_bfloat162 Pair;
#define NARROW __float2bfloat16
#endif

extern "C" __global__ void run(const Pair *a, const Pair *b, const Pair *c, const float *wide, Pair *pairs, One *singles, float *widened) {
  unsigned n = threadIdx.x;
  Pair x = a[n], y = b[n], z = c[n];
  pairs[n] = __hadd2(x, y);
  pairs[64 + n] = __hmul2(x, __hneg2(y));
  pairs[128 + n] = __hfma2(x, y, z);
  pairs[192 + n] = __hsub2(__lowhigh2highlow(x), z);
  singles[n] = NARROW(wide[n]);
  singles[64 + n] = __hmax(x.x, y.y);
  singles[128 + n] = __hlt(x.y, y.x) ? __habs(z.x) : __hneg(z.y);
  widened[n] = __low2float(x) * __high2float(y);
}
