#define PACKED(v) (v.x + 1000 * v.y + 1000000 * v.z)
#define GLOBAL(d) (blockIdx.d * blockDim.d + threadIdx.d)

extern "C" __global__ void ids(unsigned *local_id, unsigned *group_id, unsigned *flat_id) {
  unsigned n = (GLOBAL(z) * Y * GY + GLOBAL(y)) * X * GX + GLOBAL(x);
  local_id[n] = PACKED(threadIdx);
  group_id[n] = PACKED(blockIdx);
  flat_id[n] = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
