typedef struct __attribute__((aligned(16))) {
  global uint *word;
} Entry;

kernel void point(global Entry *table, global uint *words) {
  size_t i = get_global_id(0);
  table[i].word = words + 2 * i + i % 2;
}

kernel void update(global const Entry *table, global uint *words, global uint *seen) {
  size_t i = get_global_id(0);
  words[2 * i] = 5;
  *table[i].word += 7;
  seen[i] = words[2 * i];
}
