float4 main(float4 base : COLOR0, LAYER layer : LAYER0) : SV_Target {
  return base * float(layer);
}
