__device__ __attribute__((noinline)) unsigned bump(unsigned *place, unsigned by) {
  if (!place)
    return 4000;
  unsigned before = *place;
  *place += by;
  return before;
}

extern "C" __global__ void choose(unsigned *cells, unsigned *seen) {
  __shared__ unsigned shelf[12];
  unsigned n = threadIdx.x, mine = 300;
  shelf[n] = 20;
  unsigned *places[4] = {&cells[n], &shelf[n], &mine, nullptr};
  unsigned before = bump(places[n % 4], n + 50);
  seen[n] = before + (shelf[n] + mine - 320);
}
