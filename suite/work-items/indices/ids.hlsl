RWStructuredBuffer<uint> LocalId : register(u0);
RWStructuredBuffer<uint> GroupId : register(u1);
RWStructuredBuffer<uint> FlatId : register(u2);

uint digits(uint3 v) { return v.x + 1000 * v.y + 1000000 * v.z; }

[numthreads(X, Y, Z)]
void main(uint3 id : SV_DispatchThreadID, uint3 local : SV_GroupThreadID, uint3 group : SV_GroupID, uint flat : SV_GroupIndex) {
  uint n = (id.z * Y * GY + id.y) * X * GX + id.x;
  LocalId[n] = digits(local);
  GroupId[n] = digits(group);
  FlatId[n] = flat;
}
