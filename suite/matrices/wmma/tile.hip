// The layouts are those of "Wave Matrix Multiply Accumulate" in the RDNA 3 and RDNA 4 manuals, for waves of 32.
#define SUMS 8
#if HELD == 16
// RDNA 3 has all of A and B in each half of the wave, and the halves take the rows of D in turn.
#define FIRST 0
#define ROW(r) (2 * r + part)
#else
// RDNA 4 gives each half of the wave eight rows of D, and half of K. Which half does not change the product, as long
// as A and B agree.
#define FIRST (8 * part)
#define ROW(r) (8 * part + r)
#endif
#include "../amd-tile.h"
