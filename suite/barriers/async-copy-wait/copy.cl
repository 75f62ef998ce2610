kernel void reverse(global const int *given, global int *reversed) {
  local int staged[8];
  size_t n = get_local_id(0);
#if ASYNC
  event_t copied = async_work_group_copy(staged, given, 8, 0);
  wait_group_events(1, &copied);
#else
  staged[n] = given[n];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  reversed[n] = staged[7 - n];
}
