// What programs do where there is no float atomic.
#include "../../include/atomic.h"
#define TO_BITS ${ext == 'cl' ? 'as_uint' : 'floatBitsToUint'}
#define FROM_BITS ${ext == 'cl' ? 'as_float' : 'uintBitsToFloat'}

KERNEL(INPUT(0, float, a) AND OUTPUT(1, uint, cells)) {
  uint n = GLOBAL_ID, seen = 0u, assumed;
  do {
    assumed = seen;
    seen = COMPARE_EXCHANGE(cells[n % 3u], assumed, TO_BITS(FROM_BITS(assumed) + a[n]));
  } while (seen != assumed);
}
