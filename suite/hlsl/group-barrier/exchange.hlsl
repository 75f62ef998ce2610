RWStructuredBuffer<uint> Cells : register(u0);
groupshared uint Shelf[64];

[numthreads(64, 1, 1)]
void main(uint me : SV_GroupIndex) {
  Shelf[me] = Cells[me];
  GroupMemoryBarrierWithGroupSync();
  Cells[me] = Shelf[63 - me];
}
