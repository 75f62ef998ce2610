// The layouts are those of "Matrix Arithmetic Instructions" in the CDNA 3 and CDNA 4 manuals. Rows of D go to the parts
// of the wave four at a time, or one at a time for double.
#define FIRST (part * HELD)
#define SUMS (SIDE * SIDE / 64)
#define ROW(r) (sizeof(OUT) == 8 ? 4 * r + part : r / 4 * (256 / SIDE) + 4 * part + r % 4)
#include "../amd-tile.h"
