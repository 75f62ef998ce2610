kernel void multiply(global const V *a, global const V *b, global V *high, global V *other) {
  size_t n = get_global_id(0);
  high[n] = mul_hi(a[n], b[n]);
  other[n] = mad_hi(a[n], b[n], (V)(a[n] & (V)1));
}
