kernel void gather(global const V *a, global V *result) {
  local V shelf[25];
  size_t group = get_group_id(0);
  event_t copied = async_work_group_strided_copy(shelf, a + 75 * group, 25, 3, 0);
  wait_group_events(1, &copied);
  for (size_t k = get_local_id(0); k < 25; k += get_local_size(0))
    shelf[k] += shelf[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  copied = async_work_group_copy(result + 25 * group, shelf, 25, 0);
  wait_group_events(1, &copied);
}
