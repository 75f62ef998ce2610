// A compiler that fails here says nothing about AddUint64.
StructuredBuffer<uint4> Left : register(t0);
StructuredBuffer<uint4> Right : register(t1);
RWStructuredBuffer<uint4> Sums : register(u2);

[numthreads(32, 1, 1)]
void main(uint n : SV_GroupIndex) {
  Sums[n] = Left[n] ^ Right[n];
}
