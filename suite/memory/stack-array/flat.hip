extern "C" __global__ void flat(unsigned *result, const unsigned *turn, const unsigned *pick) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  ELEMENT slots[N];
  for (unsigned k = 0; k < N; k++) {
    unsigned at = (turn[i] + k) % N;
    slots[at] = (ELEMENT)(16 * i + at);
  }
  result[i] = (unsigned)slots[pick[i] % N];
}
