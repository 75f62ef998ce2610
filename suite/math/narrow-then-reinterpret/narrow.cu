extern "C" __global__ void narrow(const float *in, float *out) {
  out[threadIdx.x] = (float)__builtin_bit_cast(READ_AS, (NARROW)in[threadIdx.x]);
}
