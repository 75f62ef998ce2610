StructuredBuffer<V> Left : register(t0);
StructuredBuffer<V> Right : register(t1);
RWStructuredBuffer<V> Sums : register(u2);

[numthreads(THREADS, 1, 1)]
void main(uint n : SV_GroupIndex) {
  Sums[n] = AddUint64(Left[n], Right[n]);
}
