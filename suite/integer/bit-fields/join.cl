kernel void join(global const V *high, global const U *low, global WIDE *joined, global V *blended) {
  size_t n = get_global_id(0);
  joined[n] = upsample(high[n], low[n]);
  blended[n] = bitselect(high[n], (V)0x5a, as_${V}(low[n]));
}
