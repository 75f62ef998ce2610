__global__ void split(unsigned *counts, unsigned n) {
  if (threadIdx.x < 3) counts[threadIdx.x] = threadIdx.x == 0 ? n : 1;
}

__global__ void mark(unsigned *marks) { marks[blockIdx.x * blockDim.x + threadIdx.x]++; }
