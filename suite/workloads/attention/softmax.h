// A group takes one row, which is longer than the group, and reduces it twice: to its maximum and to its sum.
#include "../../include/portable.h"
#define SHARED float partial[THREADS]
#define REDUCE(own, joined) \
  partial[LOCAL_ID] = own; \
  for (uint apart = THREADS / 2u; apart > 0u; apart /= 2u) { \
    BARRIER(); \
    if (LOCAL_ID < apart) { \
      float x = partial[LOCAL_ID], y = partial[LOCAL_ID + apart]; \
      partial[LOCAL_ID] = joined; \
    } \
  } \
  BARRIER(); \
  own = partial[0]; \
  BARRIER();
#define EACH for (uint at = GROUP_ID * LENGTH + LOCAL_ID; at < (GROUP_ID + 1u) * LENGTH; at += THREADS)

SHARING_KERNEL(INPUT(0, float, scores) AND OUTPUT(1, float, result)) {
  DECLARE_SHARED
  float most = scores[GROUP_ID * LENGTH], total = 0.0f;
  EACH most = scores[at] > most ? scores[at] : most;
  REDUCE(most, x > y ? x : y)
  EACH total += exp(scores[at] - most);
  REDUCE(total, x + y)
  EACH result[at] = exp(scores[at] - most) / total;
}
