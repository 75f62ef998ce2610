kernel void broadcast(global const int *in, global int *out) {
  local QUALIFIER int word;
  if (get_local_id(0) == 63) word = in[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = word;
}
