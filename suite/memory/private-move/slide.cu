extern "C" __global__ void slide(unsigned *words, unsigned long long bytes) {
  unsigned array[16];
  for (int k = 0; k < 16; k++) array[k] = words[k];
  __builtin_memmove(array + TO, array + FROM, BYTES);
  for (int k = 0; k < 16; k++) words[k] = array[k];
}
