#define PACKED(f) (f(0) + 1000 * f(1) + 1000000 * f(2))

kernel void ids(global uint *local_id, global uint *group_id, global uint *flat_id) {
  size_t n = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  local_id[n] = PACKED(get_local_id);
  group_id[n] = PACKED(get_group_id);
  flat_id[n] = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}
