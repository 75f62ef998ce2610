// An initialiser is a flat list of scalars, whatever the shapes on either side, and each is converted.
#include "buffers.h"
struct Mixed { int first; float2 middle; int2 last; };

[numthreads(16, 1, 1)]
void main(uint n : SV_GroupIndex) {
  int4 v = Values[n];
  Mixed m = {v.wzyx, 7};
  Results[n] = int4(m.first, (int)(2 * m.middle.y), m.last);
}
