typedef unsigned char Bytes __attribute__((ext_vector_type(4)));
typedef ${spell(SUM)} Sum;

extern "C" __global__ void run(const Bytes *a, const Bytes *b, const Sum *c, Sum *sums) {
  unsigned n = threadIdx.x;
  Bytes x = a[n], y = b[n];
  sums[n] = c[n] + Sum(x.x) * y.x + Sum(x.y) * y.y + Sum(x.z) * y.z + Sum(x.w) * y.w;
}
