typedef struct __attribute__((aligned(16))) Node {
  global struct Node *next;
  uint value;
} Node;

kernel void link(global Node *even, global Node *odd, global const uint *values) {
  size_t i = get_global_id(0);
  even[i].value = values[2 * i];
  even[i].next = odd + i;
  odd[i].value = values[2 * i + 1];
  odd[i].next = i + 1 < get_global_size(0) ? even + i + 1 : 0;
}

kernel void walk(global const Node *even, global uint *sums) {
  global const Node *node = even + get_global_id(0);
  uint sum = 0;
  // The count ends the loop if a wrong pointer closes a ring.
  for (uint count = 0; node != 0 && count < 256; count++, node = node->next) sum = 3 * sum + node->value;
  sums[get_global_id(0)] = sum;
}
