#ifdef __clang__
#define __match_any_sync __nvvm_match_any_sync_i${width(KEY)}
#endif

extern "C" __global__ void run(const ${spell(KEY)} *keys, unsigned *peers) {
  peers[threadIdx.x] = __match_any_sync(~0u, keys[threadIdx.x]);
}
