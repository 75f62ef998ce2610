// The optimiser narrows each load to the lanes in use, and reaches the high word by a byte offset.
StructuredBuffer<uint4> Left : register(t0);
StructuredBuffer<uint4> Right : register(t1);
RWStructuredBuffer<uint4> Sums : register(u2);

[numthreads(32, 1, 1)]
void main(uint n : SV_GroupIndex) {
  Sums[n].TO = AddUint64(Left[n].FROM, Right[n].FROM);
}
