// Characters may alias anything, and a union may be read as another member. The device is taken to be little-endian.
#include "../../include/portable.h"

KERNEL(OUTPUT(0, uint, cells) AND OUTPUT(1, uint, seen)) {
  uint n = GLOBAL_ID;
  union { float real; uint bits; } both;
  both.real = n + 1u;
  cells[n] = ~cells[n];
  ((${ext == 'cl' ? 'global' : ''} unsigned char *)cells)[4u * n + n % 4u] = 0x5a;
  seen[n] = cells[n] ^ both.bits >> 23;
}
