// The first steps by three halves and the second by four.
kernel void widen(global const half *halves, global float3 *tight, global float3 *aligned) {
  size_t n = get_global_id(0);
  tight[n] = vload_half3(n, halves + 1);
  aligned[n] = vloada_half3(n, halves);
}
