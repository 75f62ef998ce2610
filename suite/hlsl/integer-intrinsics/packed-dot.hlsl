StructuredBuffer<uint> Left : register(t0);
StructuredBuffer<uint> Right : register(t1);
RWStructuredBuffer<${spell(T)}> Sums : register(u2);

[numthreads(64, 1, 1)]
void main(uint n : SV_GroupIndex) {
  Sums[n] = DOT(Left[n], Right[n], Sums[n]);
}
