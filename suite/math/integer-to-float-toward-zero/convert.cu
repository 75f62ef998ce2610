extern "C" __global__ void convert(const unsigned *whole, float *out) { out[threadIdx.x] = CONVERT(whole[threadIdx.x]); }
