StructuredBuffer<V> Values : register(t0);
RWStructuredBuffer<V> Results : register(u1);

[numthreads(128, 1, 1)]
void main(uint n : SV_GroupIndex) {
  V mine = Values[n];
  V reduced = REDUCE(mine);
  uint lanes = WaveActiveCountBits(true);
  V by_hand = WaveReadLaneAt(mine, 0u);
  for (uint lane = 1; lane < lanes; lane++) {
    V other = WaveReadLaneAt(mine, lane);
    by_hand = JOIN;
  }
  Results[n] = reduced == by_hand ? WaveReadLaneAt(mine, WaveGetLaneIndex()) : (V)7777;
}
