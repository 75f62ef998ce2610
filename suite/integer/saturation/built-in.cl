kernel void saturate(global const V *a, global const V *b, global const V *c, global V *sum, global V *difference,
                     global V *mean_down, global V *mean_up, global U *gap, global V *multiplied) {
  size_t n = get_global_id(0);
  sum[n] = add_sat(a[n], b[n]);
  difference[n] = sub_sat(a[n], b[n]);
  mean_down[n] = hadd(a[n], b[n]);
  mean_up[n] = rhadd(a[n], b[n]);
  gap[n] = abs_diff(a[n], b[n]);
  multiplied[n] = mad_sat(a[n], b[n], c[n]);
}
