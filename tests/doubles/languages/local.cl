kernel void reverse(local int *staged, global int *data) {
  size_t at = get_local_id(0);
  staged[at] = data[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[at] = staged[get_local_size(0) - 1 - at];
}

kernel void reverse_sum(local char *ones, local int *tens, global int *data) {
  size_t at = get_local_id(0), other = get_local_size(0) - 1 - at;
  ones[at] = data[at], tens[at] = 10 * data[at];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[at] = ones[other] + tens[other];
}
