kernel void collectives(global const int *a, global int *total, global int *least, global int *seventh, global int *votes) {
  size_t n = get_global_id(0);
  total[n] = work_group_reduce_add(a[n]);
  least[n] = work_group_scan_exclusive_min(a[n]);
  seventh[n] = work_group_broadcast(a[n], 7);
  int some = work_group_any(n == 13) != 0;
  int every = work_group_all(n != 5) != 0;
  votes[n] = some + 2 * every;
}
