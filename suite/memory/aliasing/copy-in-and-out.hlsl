RWStructuredBuffer<uint> Cells : register(u0);
RWStructuredBuffer<uint> Seen : register(u1);
static uint Kept;

// Parameters are copies: the variable that was passed changes only at the return.
LINKAGE uint bump(inout uint x, uint same) {
  x += 10;
  return same + Kept;
}

LINKAGE void next(uint x, out uint after) { after = x + 1; }

[numthreads(16, 1, 1)]
void main(uint n : SV_GroupIndex) {
  uint after;
  Kept = Cells[n];
  next(Kept, after);
  Seen[n] = bump(Kept, Kept) + 1000 * after;
  Cells[n] = Kept;
}
