// Each work-item has a copy of its own to change.
typedef struct { uint at[16]; } Table;

kernel void look_up(global uint *seen, Table table) {
  size_t n = get_global_id(0);
#if STORES
  table.at[n % 16] += 1000;
#endif
  seen[n] = table.at[n * STEP % 16];
}
