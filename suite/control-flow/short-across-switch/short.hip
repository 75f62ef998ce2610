extern "C" __global__ void keep(const unsigned short *__restrict__ given, const unsigned *__restrict__ choice,
                                unsigned char *__restrict__ bytes, unsigned short *__restrict__ kept) {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned short table[8] = {0, 0, 0, 0, 0, 0, given[0], given[1 + id]};
  unsigned char low = table[choice[0]];
  __syncthreads();
  switch (choice[2]) {
  case 0:
    break;
  case 1:
    low = 0;
    break;
  default:
    bytes[id] = 0;
  }
  kept[id] = table[choice[1]];
  bytes[32 + id] = low;
}
