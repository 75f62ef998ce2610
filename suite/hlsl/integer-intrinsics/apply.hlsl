StructuredBuffer<V> Left : register(t0);
StructuredBuffer<V> Right : register(t1);
RWStructuredBuffer<V> Results : register(u2);

[numthreads(64, 1, 1)]
void main(uint n : SV_GroupIndex) {
  V x = Left[n], y = Right[n];
  Results[n] = EXPR;
}
