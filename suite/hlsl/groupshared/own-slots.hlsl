StructuredBuffer<uint> Choice : register(t0);
RWStructuredBuffer<V> Picked : register(u1);
STORAGE V Slots[64];

[numthreads(32, 1, 1)]
void main(uint me : SV_GroupIndex) {
  Slots[me] = (V)(100 + me);
  Slots[me + 32] = (V)(200 + me);
  Picked[me] = Slots[me + 32 * Choice[me]];
}
