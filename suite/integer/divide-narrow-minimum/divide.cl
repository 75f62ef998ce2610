kernel void divide(global const ${spell(T)} *a, global const ${spell(T)} *b, global int *quotient) {
  uint n = get_local_id(0);
  quotient[n] = (int)a[n] / (int)b[n];
}
