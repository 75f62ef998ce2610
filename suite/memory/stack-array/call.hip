// The callee writes to its caller's stack frame, through a generic pointer.
__device__ __attribute__((noinline)) void fill(unsigned *slots, unsigned base, unsigned turn) {
  for (unsigned k = 0; k < N; k++) {
    unsigned at = (turn + k) % N;
    slots[at] = base + at;
  }
}

extern "C" __global__ void across_call(unsigned *result, const unsigned *turn, const unsigned *pick) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned slots[N];
  fill(slots, 16 * i, turn[i]);
  result[i] = slots[pick[i] % N];
}
