__device__ __attribute__((noinline)) char letter(const char *name, unsigned place) { return name[place]; }

extern "C" __global__ void spell(const unsigned *side, char *out) {
  const char *name;
  switch (side[threadIdx.x] % 4) {
    case 0: name = "north"; break;
    case 1: name = "east"; break;
    case 2: name = "south"; break;
    default: name = "west";
  }
  out[threadIdx.x] = letter(name, threadIdx.x / 4);
}
