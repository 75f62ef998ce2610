// Each thread has one query of four elements. Keys and values pass through work-group memory eight at a time, and the
// softmax is kept as a running maximum and a running sum. Query n sees the keys up to n % KEYS.
#include "../../include/portable.h"
#define SHARED float key_tile[32], value_tile[32]
#define FOUR(each) each(0u) each(1u) each(2u) each(3u)
#define START(d) float query##d = queries[4u * n + d], mixed##d = 0.0f;
#define SCORE(d) score += query##d * key_tile[4u * k + d];
#define MIX(d) mixed##d = mixed##d * fade + weight * value_tile[4u * k + d];
#define STORE(d) result[4u * n + d] = mixed##d / total;
#if ${ext == 'hip'}
#define exp expf
#endif

SHARING_KERNEL(INPUT(0, float, queries) AND INPUT(1, float, keys) AND INPUT(2, float, values) AND OUTPUT(3, float, result)) {
  DECLARE_SHARED
  uint n = GLOBAL_ID;
  float most = -4.0f, total = 0.0f;
  FOUR(START)
  for (uint first = 0u; first < KEYS; first += 8u) {
    if (LOCAL_ID < 32u) {
      key_tile[LOCAL_ID] = keys[4u * first + LOCAL_ID];
      value_tile[LOCAL_ID] = values[4u * first + LOCAL_ID];
    }
    BARRIER();
    for (uint k = 0u; k < 8u && first + k <= n % KEYS; k++) {
      float score = 0.0f;
      FOUR(SCORE)
      float higher = score > most ? score : most, fade = exp(most - higher), weight = exp(score - higher);
      most = higher;
      total = total * fade + weight;
      FOUR(MIX)
    }
    BARRIER();
  }
  FOUR(STORE)
}
