StructuredBuffer<uint> Left : register(t0);
StructuredBuffer<uint> Right : register(t1);
RWStructuredBuffer<${spell(T)}> Sums : register(u2);

#define BYTES(word) ((uint4)word >> uint4(0, 8, 16, 24) & 255u)
#define UNPACKED(a, b, sum) dot(BYTES(a), BYTES(b)) + sum

[numthreads(64, 1, 1)]
void main(uint n : SV_GroupIndex) {
  Sums[n] = DOT(Left[n], Right[n], Sums[n]);
}
