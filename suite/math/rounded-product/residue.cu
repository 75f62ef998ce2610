extern "C" __global__ void residue(const float *in, float *out) {
  float x = in[threadIdx.x];
  out[threadIdx.x] = __nvvm_add_rn_f(MULTIPLY(x, x), -1.0f);
}
