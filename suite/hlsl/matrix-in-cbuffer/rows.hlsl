RWStructuredBuffer<float2> picked : register(u0);

cbuffer Settings : register(b1) {
  TABLE;
};

[numthreads(1, 1, 1)]
void main() {
  picked[0] = (float2)table[1];
  picked[1] = (float2)table[3];
}
