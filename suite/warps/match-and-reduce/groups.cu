// Each lane finds the lanes that have its key, and reduces over those alone.
#ifdef __clang__
#define __match_any_sync __nvvm_match_any_sync_i32
#define __reduce_add_sync(lanes, x) __nvvm_redux_sync_add(x, lanes)
#define __reduce_min_sync(lanes, x) __nvvm_redux_sync_min(x, lanes)
#define __reduce_max_sync(lanes, x) __nvvm_redux_sync_umax(x, lanes)
#define __reduce_xor_sync(lanes, x) __nvvm_redux_sync_xor(x, lanes)
#endif

extern "C" __global__ void run(const unsigned *keys, const int *a, unsigned *peers, int *reduced) {
  unsigned n = threadIdx.x, lanes = __match_any_sync(~0u, keys[n]);
  peers[n] = lanes;
  reduced[4 * n] = __reduce_add_sync(lanes, a[n]);
  reduced[4 * n + 1] = __reduce_min_sync(lanes, a[n]);
  reduced[4 * n + 2] = __reduce_max_sync(lanes, unsigned(a[n]));
  reduced[4 * n + 3] = __reduce_xor_sync(lanes, unsigned(a[n]));
}
