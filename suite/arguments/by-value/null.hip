extern "C" __global__ void optional(const unsigned *absent, const unsigned *present, unsigned *seen) {
  unsigned n = threadIdx.x;
  seen[n] = (absent ? absent[n] : 100) + (present ? present[n] : 200);
}
