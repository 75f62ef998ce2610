// Each thread has a copy of its own to change.
struct Table { unsigned at[16]; };

extern "C" __global__ void look_up(unsigned *seen, Table table) {
  unsigned n = threadIdx.x;
#if STORES
  table.at[n % 16] += 1000;
#endif
  seen[n] = table.at[n * STEP % 16];
}
