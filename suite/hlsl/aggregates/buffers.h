StructuredBuffer<int4> Values : register(t0);
RWStructuredBuffer<int4> Results : register(u1);
