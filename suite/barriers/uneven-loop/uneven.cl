kernel void uneven(global int *total) {
  int me = get_local_id(0);
  int sum = 0;
  for (int k = 0; k < ROUNDS; k++) {
    sum += 10;
    if (k < 2)
      GUARDED;
  }
  total[me] = sum;
}
