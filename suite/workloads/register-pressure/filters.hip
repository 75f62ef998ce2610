// A bank of 112 recursive filters for each thread. They stay live across barriers, and are updated in a branch that
// only some threads take. As a tuned kernel does, it asks for more waves than that many registers allow, which leaves
// it 64 or 96 of them. On NVIDIA it is ptxas that spills, so only a card shows that.
#if defined(__GFX9__)
#define OCCUPANCY __attribute__((amdgpu_waves_per_eu(8)))
#elif defined(__AMDGCN__)
#define OCCUPANCY __attribute__((amdgpu_waves_per_eu(16)))
#else
#define OCCUPANCY __launch_bounds__(1024)
#endif
#define FOUR(each, a, b) each(a, b, 0) each(a, b, 1) each(a, b, 2) each(a, b, 3)
#define SIXTEEN(each, a) FOUR(each, a, 0) FOUR(each, a, 1) FOUR(each, a, 2) FOUR(each, a, 3)
#define BANK(each) \
  SIXTEEN(each, 0) SIXTEEN(each, 1) SIXTEEN(each, 2) SIXTEEN(each, 3) SIXTEEN(each, 4) SIXTEEN(each, 5) SIXTEEN(each, 6)
#define START(a, b, c) unsigned state##a##b##c = 16 * a + 4 * b + c;
#define UPDATE(a, b, c) state##a##b##c = (state##a##b##c ^ heard) * heard;
#define FOLD(a, b, c) digest = (digest << 5 | digest >> 27) + state##a##b##c;

extern "C" __global__ void OCCUPANCY run(const unsigned *rounds, const unsigned *signal, unsigned *digests) {
  __shared__ unsigned samples[THREADS];
  unsigned own = threadIdx.x, digest = 0;
  BANK(START)
  for (unsigned r = 0; r < *rounds; r++) {
    samples[own] = signal[r * THREADS + own];
    __syncthreads();
    unsigned heard = samples[THREADS - 1 - own];
    if (heard % 4 != 0) {
      BANK(UPDATE)
    }
    __syncthreads();
  }
  BANK(FOLD)
  digests[own] = digest;
}
