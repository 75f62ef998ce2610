// From gfx11 on, one instruction has a sign for each factor. Before that, no instruction mixes signs, so the unsigned
// factor is taken as its low seven bits plus twice 64 times its top bit.
#if defined(__GFX11__) || defined(__GFX12__)
#define SIGNED(x, y, sum, clamp) __builtin_amdgcn_sudot4(true, x, true, y, sum, clamp)
#define MIXED(x, y, sum, clamp) __builtin_amdgcn_sudot4(true, x, false, y, sum, clamp)
#else
#define SIGNED __builtin_amdgcn_sdot4
#define MIXED(x, y, sum, clamp) \
  __builtin_elementwise_add_sat(int(sum), SIGNED(x, y & 0x7f7f7f7f, 2 * SIGNED(x, y >> 1 & 0x40404040, 0, false), false))
#endif

extern "C" __global__ void run(const unsigned *a, const unsigned *b, const unsigned *c, unsigned *plain, unsigned *saturated) {
  unsigned n = threadIdx.x, x = a[n], y = b[n];
  plain[3 * n] = __builtin_amdgcn_udot4(x, y, 0, false);
  plain[3 * n + 1] = SIGNED(x, y, 0, false);
  plain[3 * n + 2] = MIXED(x, y, 0, false);
  saturated[3 * n] = __builtin_amdgcn_udot4(x, y, c[n], true);
  saturated[3 * n + 1] = SIGNED(x, y, c[n], true);
  saturated[3 * n + 2] = MIXED(x, y, c[n], true);
}
