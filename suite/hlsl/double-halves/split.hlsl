StructuredBuffer<REALS> Reals : register(t0);
RWStructuredBuffer<WORDS> Low : register(u1);
RWStructuredBuffer<WORDS> High : register(u2);

[numthreads(64, 1, 1)]
void main(uint n : SV_GroupIndex) {
  asuint(Reals[n], Low[n], High[n]);
}
