// The algorithm XXH32. Thread n hashes the n % 71 bytes from offset n, with the seed n, so neighbours differ in their
// alignment and in the rounds of all three loops.
#include "../../include/portable.h"
#define P1 2654435761u
#define P2 2246822519u
#define P3 3266489917u
#define P4 668265263u
#define P5 374761393u
#define BYTE(at) ((text[(at) / 4u] >> ((at) % 4u * 8u)) & 255u)
#define WORD(at) ((at) % 4u == 0u ? text[(at) / 4u] : text[(at) / 4u] >> ((at) % 4u * 8u) | text[(at) / 4u + 1u] << (32u - (at) % 4u * 8u))

FUNCTION uint turn(uint x, uint by) { return x << by | x >> (32u - by); }

KERNEL(INPUT(0, uint, text) AND OUTPUT(1, uint, hashes)) {
  uint n = GLOBAL_ID, size = n % 71u, at = n, end = n + size, hash = n + P5;
  if (size >= 16u) {
    uint a = n + P1 + P2, b = n + P2, c = n, d = n - P1;
    for (; at + 16u <= end; at += 16u) {
      a = turn(a + WORD(at) * P2, 13u) * P1;
      b = turn(b + WORD(at + 4u) * P2, 13u) * P1;
      c = turn(c + WORD(at + 8u) * P2, 13u) * P1;
      d = turn(d + WORD(at + 12u) * P2, 13u) * P1;
    }
    hash = turn(a, 1u) + turn(b, 7u) + turn(c, 12u) + turn(d, 18u);
  }
  hash += size;
  for (; at + 4u <= end; at += 4u) hash = turn(hash + WORD(at) * P3, 17u) * P4;
  for (; at < end; at++) hash = turn(hash + BYTE(at) * P5, 11u) * P1;
  hash = (hash ^ hash >> 15) * P2;
  hash = (hash ^ hash >> 13) * P3;
  hashes[n] = hash ^ hash >> 16;
}
