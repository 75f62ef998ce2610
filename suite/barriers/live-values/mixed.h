// Values of unlike size and alignment. One starts out uniform, and is changed by only some work-items.
#include "../../include/portable.h"
#define SHARED uint shelf[THREADS]

STRUCT(Held, bool odd; ${spell(u32, 3)} three; float twice;)

SHARING_KERNEL(INPUT(0, uint, a) AND OUTPUT(1, uint, result)) {
  DECLARE_SHARED
  uint n = GLOBAL_ID, bonus = 0u;
  Held held;
  held.odd = a[n] % 2u == 1u;
  held.three = CAST(${spell(u32, 3)}, a[n]);
  held.three.z += 2u;
  held.twice = 2.0f * CAST(float, a[n]);
  if (n % 3u == 0u)
    bonus = 5000u;
  shelf[LOCAL_ID] = a[n];
  BARRIER();
  result[n] = (held.odd ? shelf[23u - LOCAL_ID] : 7u) + held.three.z + CAST(uint, held.twice) + bonus;
}
