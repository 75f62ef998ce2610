// A stable sort of one key for each thread, by two bits in each pass. One scan counts all four digits, in the 16-bit
// fields of a 64-bit word that is kept as two halves. An item has its key above the index that it came from.
#include "../../include/portable.h"
#define SHARED uint low[THREADS], high[THREADS], items[THREADS]

FUNCTION uint field(uint lower, uint upper, uint digit) {
  return ((digit < 2u ? lower : upper) >> (digit % 2u * 16u)) & 0xffffu;
}

SHARING_KERNEL(INPUT(0, uint, keys) AND OUTPUT(1, uint, places)) {
  DECLARE_SHARED
  uint own = LOCAL_ID, item = keys[GLOBAL_ID] << 16 | own;
  for (uint shift = 16u; shift < 22u; shift += 2u) {
    uint digit = (item >> shift) & 3u, one = 1u << (digit % 2u * 16u);
    uint lower = digit < 2u ? one : 0u, upper = one - lower;
    for (uint apart = 1u; apart < THREADS; apart *= 2u) {
      low[own] = lower;
      high[own] = upper;
      BARRIER();
      if (own >= apart) {
        lower += low[own - apart];
        upper += high[own - apart];
      }
      BARRIER();
    }
    low[own] = lower;
    high[own] = upper;
    BARRIER();
    uint place = field(lower, upper, digit) - 1u;
    for (uint less = 0u; less < digit; less++) place += field(low[THREADS - 1], high[THREADS - 1], less);
    items[place] = item;
    BARRIER();
    item = items[own];
  }
  places[GROUP_ID * THREADS + (item & 0xffffu)] = own;
}
