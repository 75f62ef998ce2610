#include "../../include/portable.h"

// The idiom that compilers turn into a rotate.
KERNEL(INPUT(0, WORD, bits) AND INPUT(1, WORD, count) AND OUTPUT(2, WORD, turned)) {
  uint n = GLOBAL_ID;
  WORD last = CAST(WORD, ${width(T) - 1});
  turned[n] = bits[n] << (count[n] & last) | bits[n] >> (-count[n] & last);
}
