// A table of addresses needs relocations when the program is loaded.
constant char even[] = "even";
constant char odd[] = "odd!";
constant char *constant words[2] = {even, odd};

kernel void look_up(constant uint *a, global int *result) {
  size_t n = get_global_id(0);
  result[n] = words[a[n] % 2][a[n] % 4] + a[63 - n];
}
