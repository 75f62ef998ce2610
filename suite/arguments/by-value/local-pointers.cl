// Three areas sized by the host and one by the kernel must not overlap, and each must be aligned for its type.
kernel void share(global uint *seen, local uchar *bytes, local uint4 *vectors, local ushort *shorts) {
  local uint words[5];
  uint me = get_local_id(0), other = 4 - me;
  bytes[me] = me;
  vectors[me] = (uint4)(10 * me);
  shorts[me] = 100 * me;
  words[me] = 1000 * (me + get_group_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
  seen[get_global_id(0)] = bytes[other] + vectors[other].w + shorts[other] + words[other] + (size_t)vectors % 16;
}
