extern "C" __global__ void run(const float *a, float *results) {
  unsigned n = threadIdx.x;
  float x = a[n];
  results[n] = expf(x);
  results[64 + n] = logf(x + 4.0f);
  results[128 + n] = rsqrtf(x);
  results[192 + n] = tanhf(x);
  results[256 + n] = erff(x);
  results[320 + n] = powf(x, 1.5f);
  results[384 + n] = sinf(x / 4.0f + 0.5f);
  results[448 + n] = 3.0f / x;
}
