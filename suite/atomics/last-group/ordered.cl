kernel void publish(global uint *partial, global atomic_uint *finished, global uint *total) {
  uint group = get_group_id(0), sum = 0;
  partial[group] = group * group + 1;
  if (atomic_fetch_add_explicit(finished, 1, memory_order_acq_rel, memory_scope_device) != 23)
    return;
  for (uint k = 0; k < 24; k++)
    sum += partial[k];
  *total = sum;
}
