// Each group adds up its own block of memory, with neighbouring work-items on neighbouring vectors.
#include "sum.h"

typedef float scalar;
typedef ${spell(f32, N)} lanes;

#define LOAD total += data[at]; at += get_local_size(0);
#define LOAD4 LOAD LOAD LOAD LOAD

__kernel void bandwidth(__global const lanes *data, __global float *sums) {
  size_t at = get_group_id(0) * get_local_size(0) * 16 + get_local_id(0);
  lanes total = 0;
  LOAD4 LOAD4 LOAD4 LOAD4
  sums[get_global_id(0)] = SUM${N}(total);
}
