kernel void multiply(global const V *a, global const V *b, global V *product, global V *sum) {
  size_t n = get_global_id(0);
  product[n] = mul24(a[n], b[n]);
  sum[n] = mad24(a[n], b[n], (V)0x12345678);
}
