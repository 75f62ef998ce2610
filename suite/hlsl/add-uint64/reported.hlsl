// One 64-bit sum, loaded and stored through swizzles. Sums[0].zw must keep its contents.
StructuredBuffer<uint4> Terms : register(t0);
RWStructuredBuffer<uint4> Sums : register(u1);

[numthreads(1, 1, 1)]
void main() {
  uint2 left = Terms[0].xy;
  uint2 right = Terms[1].xy;
  Sums[0].xy = AddUint64(left, right);
}
