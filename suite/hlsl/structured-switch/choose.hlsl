StructuredBuffer<uint> Values : register(t0);
RWStructuredBuffer<uint> Results : register(u1);

[numthreads(16, 1, 1)]
void main(uint n : SV_GroupIndex) {
  uint x;
  switch (Values[n]) {
  case 0:
#if SECOND
  case SECOND:
#endif
    x = Values[15 - n] + 10;
    break;
  case 3:
    x = 3 * Values[n / 2];
    break;
  default:
    x = 99;
    break;
  }
  Results[n] = x;
}
