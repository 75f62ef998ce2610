// Unlike C, HLSL passes an array by value.
#include "buffers.h"

int sum_without(int items[4], uint k) {
  items[k] = 0;
  return items[0] + items[1] + items[2] + items[3];
}

[numthreads(16, 1, 1)]
void main(uint n : SV_GroupIndex) {
  int4 v = Values[n];
  int items[4] = {v.x, v.y, v.z, v.w};
  items[n % 4] += sum_without(items, n % 4);
  Results[n] = int4(items[0], items[1], items[2], items[3]);
}
