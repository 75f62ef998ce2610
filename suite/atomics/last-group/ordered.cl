kernel void publish(global uint *partial, global atomic_uint *finished, global uint *total, uint launch) {
  uint group = get_group_id(0), sum = 0;
  partial[group] = group * group + launch;
  if (atomic_fetch_add_explicit(finished, 1, memory_order_acq_rel, memory_scope_device) % GROUPS != GROUPS - 1)
    return;
  for (uint k = 0; k < GROUPS; k++)
    sum += partial[k];
  total[launch] = sum;
}
