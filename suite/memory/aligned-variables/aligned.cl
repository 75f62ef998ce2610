kernel void aligned(global const uint *given, global uint *misalignment, global uint *sum) {
  size_t n = get_global_id(0);
  ELEMENT first __attribute__((aligned(ALIGNMENT))) = given[n];
  ELEMENT second __attribute__((aligned(ALIGNMENT))) = 15;
  misalignment[n] = ((size_t)&first | (size_t)&second) & (ALIGNMENT - 1);
  sum[n] = first + second;
}
