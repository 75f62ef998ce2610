RWStructuredBuffer<uint> Cells : register(u0);

[numthreads(64, 1, 1)]
void main(uint me : SV_GroupIndex) {
  uint before = Cells[me];
  BETWEEN
  Cells[me] = 2 * before;
}
