StructuredBuffer<WORDS> Low : register(t0);
StructuredBuffer<WORDS> High : register(t1);
RWStructuredBuffer<REALS> Joined : register(u2);

[numthreads(64, 1, 1)]
void main(uint n : SV_GroupIndex) {
  Joined[n] = asdouble(Low[n], High[n]);
}
