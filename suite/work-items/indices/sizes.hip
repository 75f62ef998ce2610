extern "C" __global__ void measure(unsigned *sizes) {
  if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z != 0)
    return;
  sizes[0] = blockDim.x, sizes[1] = blockDim.y, sizes[2] = blockDim.z;
  sizes[3] = gridDim.x, sizes[4] = gridDim.y, sizes[5] = gridDim.z;
}
