// One intrinsic, CALL, from a buffer of FROM to a buffer of TO.
StructuredBuffer<FROM> Operands : register(t0);
RWStructuredBuffer<TO> Results : register(u1);

[numthreads(64, 1, 1)]
void main(uint3 id : SV_DispatchThreadID) {
  Results[id.x] = CALL(Operands[id.x]);
}
