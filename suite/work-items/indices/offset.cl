// The offset moves the global id, and not the group's.
kernel void shifted(global uint4 *ids, global const uint *dimension, global uint *beyond) {
  size_t n = (get_global_id(1) - get_global_offset(1)) * 6 + get_global_id(0) - get_global_offset(0);
  ids[n] = (uint4)(get_global_id(0), get_global_id(1), get_group_id(0), get_group_id(1));
  if (n < 2) {
    uint d = dimension[n];
    global uint *row = beyond + 7 * n;
    row[0] = get_global_size(d), row[1] = get_local_size(d), row[2] = get_num_groups(d);
    row[3] = get_global_id(d), row[4] = get_local_id(d), row[5] = get_group_id(d), row[6] = get_global_offset(d);
  }
  if (n == 2)
    beyond[14] = get_work_dim();
}
