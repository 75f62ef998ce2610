kernel void ids(global uint *ids) {
  ids[get_global_id(0)] = get_group_id(DIMENSION) + get_local_id(DIMENSION) + get_global_id(DIMENSION);
}
