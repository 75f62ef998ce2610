kernel void run(global const uint *a, global const uint *b, global const uint *c, global uint *plain, global uint *saturated) {
  uint n = get_global_id(0), x = a[n], y = b[n];
  plain[3 * n] = dot_4x8packed_uu_uint(x, y);
  plain[3 * n + 1] = dot_4x8packed_ss_int(x, y);
  plain[3 * n + 2] = dot_4x8packed_su_int(x, y);
  saturated[3 * n] = dot_acc_sat_4x8packed_uu_uint(x, y, c[n]);
  saturated[3 * n + 1] = dot_acc_sat_4x8packed_ss_int(x, y, as_int(c[n]));
  saturated[3 * n + 2] = dot_acc_sat_4x8packed_su_int(x, y, as_int(c[n]));
}
