#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Sums wrap round, so they are taken unsigned.
#if ${op == 'add'}
typedef uint Term;
#else
typedef V Term;
#endif

Term joined(Term x, Term y) { return JOIN; }

kernel void scan(global const Term *a, global Term *inclusive, global Term *exclusive) {
  local Term totals[128];
  uint position = get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();
  Term whole = sub_group_reduce_${op}(a[position]);
  Term with = sub_group_scan_inclusive_${op}(a[position]);
  Term without = sub_group_scan_exclusive_${op}(a[position]);
  if (get_sub_group_local_id() == 0)
    totals[get_sub_group_id()] = whole;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint earlier = 0; earlier < get_sub_group_id(); earlier++) {
    with = joined(with, totals[earlier]);
    without = joined(without, totals[earlier]);
  }
  inclusive[position] = with;
  exclusive[position] = without;
}
