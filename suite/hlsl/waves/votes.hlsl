// One thread in four holds a negative value.
StructuredBuffer<int> Values : register(t0);
RWStructuredBuffer<int> Results : register(u1);

[numthreads(128, 1, 1)]
void main(uint n : SV_GroupIndex) {
  bool negative = Values[WaveGetLaneIndex()] < 0;
  int some = WaveActiveAnyTrue(negative), every = WaveActiveAllTrue(negative), none_zero = WaveActiveAllTrue(Values[n] != 0);
  int quarter = 4 * WaveActiveCountBits(negative) == WaveActiveSum(1u);
  int first = WaveIsFirstLane() == (WaveGetLaneIndex() == 0);
  Results[n] = some + 2 * every + 4 * none_zero + 8 * quarter + 16 * first;
}
