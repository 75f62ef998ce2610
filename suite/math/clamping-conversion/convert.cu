extern "C" __global__ void convert(unsigned *out) { out[threadIdx.x] = CONVERT(threadIdx.x % 2 ? -5.0f : 7.0f); }
