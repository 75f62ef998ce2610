#include "buffers.h"
struct Tally {
  int sum;
  int count;
  void add(int x) { sum += x; count++; }
};

[numthreads(16, 1, 1)]
void main(uint n : SV_GroupIndex) {
  int4 v = Values[n];
  Tally tally = {0, 0};
  Tally copy = tally;
  tally.add(v.x);
  tally.add(v.y);
  tally.add(v.z);
  copy.add(v.w);
  Results[n] = int4(tally.sum, tally.count, copy.sum, copy.count);
}
