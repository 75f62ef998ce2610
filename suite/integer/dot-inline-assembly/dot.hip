extern "C" __global__ void dot_bytes(const int *a, const int *b, int *dot) {
  int four_a = a[threadIdx.x], four_b = b[threadIdx.x], total;
  asm("${mnemonic} %0, %1, %2, 0 ${modifiers}" : "=v"(total) : "v"(four_a), "v"(four_b));
  dot[threadIdx.x] = total;
}
