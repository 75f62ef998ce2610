kernel void relay(global const S *a, global S *result) {
  local S shelf[8 * N + 1];
  S mine[N + 1];
  size_t n = get_global_id(0);
  vstore${N}(vload${N}(n, a + 1), n, shelf + 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  vstore${N}(vload${N}(7 - n, shelf + 1), 0, mine + n % 2);
  vstore${N}(vload${N}(0, mine + n % 2), n, result + 3);
}
