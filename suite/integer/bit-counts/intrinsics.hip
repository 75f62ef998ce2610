extern "C" __global__ void intrinsics(const V *a, unsigned *ones, unsigned *leading, unsigned *first, V *mirrored) {
  unsigned n = blockIdx.x * blockDim.x + threadIdx.x;
#if BITS == 32
  ones[n] = __popc(a[n]);
  leading[n] = __clz((int)a[n]);
  first[n] = __ffs((int)a[n]);
  mirrored[n] = __brev(a[n]);
#else
  ones[n] = __popcll(a[n]);
  leading[n] = __clzll((long long)a[n]);
  first[n] = __ffsll((long long)a[n]);
  mirrored[n] = __brevll(a[n]);
#endif
}
