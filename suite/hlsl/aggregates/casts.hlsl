// A scalar spreads over every member, and a vector is dealt out in order.
#include "buffers.h"
struct Pair { int left; float right; };

[numthreads(16, 1, 1)]
void main(uint n : SV_GroupIndex) {
  int4 v = Values[n];
  Pair dealt = (Pair)v.xy;
  Pair spread = (Pair)v.w;
  Results[n] = int4(dealt.left, (int)dealt.right, v.z + spread.left, (int)spread.right);
}
