// Members of three sizes, so the structure has padding, and an array inside the array.
struct Record {
  unsigned char tag;
  float weight;
  unsigned short steps[3];
};

extern "C" __global__ void structs(unsigned *result, const unsigned *turn, const unsigned *pick) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  Record records[N];
  for (unsigned k = 0; k < N; k++) {
    unsigned at = (turn[i] + k) % N;
    records[at].tag = (unsigned char)at;
    records[at].weight = (float)(i + at);
    for (unsigned s = 0; s < 3; s++)
      records[at].steps[s] = (unsigned short)(at + s);
  }
  Record chosen = records[pick[i] % N];
  result[i] = (unsigned)chosen.weight + 1000u * chosen.tag + 100000u * chosen.steps[turn[i] % 3];
}
