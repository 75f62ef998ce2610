typedef struct __attribute__((aligned(16))) {
  global uchar *byte;
  global uint *counter;
} Entry;

kernel void point(global Entry *table, global uchar *bytes, global uint *counters) {
  size_t i = get_global_id(0);
  table[i].byte = bytes + 3 * (5 * i % 64) + 1;
  table[i].counter = counters + i % 4;
}

kernel void follow(global const Entry *table, global const uchar *bytes, global int *distances) {
  size_t i = get_global_id(0);
  Entry entry = table[i];
  entry.byte[0] = entry.byte[-1] + i;
  atomic_add(entry.counter, (uint)i);
  distances[i] = entry.byte - bytes;
}
