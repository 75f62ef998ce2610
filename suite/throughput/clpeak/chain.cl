// A chain of dependent multiply-adds on a vector that starts as the work-item's id in every lane.
// Only the data says that the factors cancel, so a compiler has to emit every operation.
#if ${T == f16}
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#elif ${T == f64}
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#include "sum.h"

typedef ${spell(S)} scalar;
typedef ${spell(T)} lane;
typedef ${spell(T, N)} lanes;

#define MAD(y, m, c) (${STEP})
#define PAIR y = MAD(y, there, first); y = MAD(y, back, second);
#define OFFSETS1(k) (lane)(k)
#define OFFSETS2(k) OFFSETS1(k), OFFSETS1(k + 2)
#define OFFSETS4(k) OFFSETS2(k), OFFSETS2(k + 4)
#define OFFSETS8(k) OFFSETS4(k), OFFSETS4(k + 8)
#define OFFSETS16(k) OFFSETS8(k), OFFSETS8(k + 16)

__kernel void chain(__global scalar *sums, scalar a, scalar b, scalar c, scalar d, int rounds) {
  const lanes there = (lanes)((lane)a), back = (lanes)((lane)b);
  const lanes first = (lanes)((lane)c) + (lanes)(OFFSETS${N}(0)), second = (lanes)((lane)d);
  lanes y = (lanes)((lane)(uint)get_local_id(0));
  for (int round = 0; round < rounds; round++) {
    PAIR PAIR PAIR PAIR PAIR PAIR PAIR PAIR
  }
  sums[get_global_id(0)] = SUM${N}(y);
}
