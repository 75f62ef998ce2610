StructuredBuffer<V> Left : register(t0);
StructuredBuffer<V> Right : register(t1);
RWStructuredBuffer<V> Larger : register(u2);
RWStructuredBuffer<uint> Votes : register(u3);

[numthreads(32, 1, 1)]
void main(uint n : SV_GroupIndex) {
  V a = Left[n], b = Right[n];
  Larger[n] = select(a < b, b, a);
  Votes[n] = uint(any(a < b)) + 2 * uint(all(a < b)) + 4 * uint(all(a == b));
}
