__global__ void twice(unsigned *marks) { marks[threadIdx.x] *= 2; }
