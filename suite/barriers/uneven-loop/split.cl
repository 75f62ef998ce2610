kernel void split(global int *total) {
  int me = get_local_id(0);
  int sum = 0, k = 0;
  for (; k < 2; k++) {
    sum += 10;
    GUARDED;
  }
  for (; k < ROUNDS; k++)
    sum += 10;
  total[me] = sum;
}
