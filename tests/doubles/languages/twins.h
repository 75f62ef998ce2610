// What the doubles run in place of the kernels of this folder. A `__local` pointer is an offset, of type LOCAL.
template <class T> T *at(LOCAL offset) {
  if (offset % alignof(T) != 0 || offset + blockDim.x * sizeof(T) > current.dynamic_shared_bytes) __builtin_trap();
  return (T *)((char *)current.dynamic_shared + offset);
}

extern "C" __global__ void scale(char by, int *data) { data[threadIdx.x] *= by; }

extern "C" __global__ void turn(unsigned *data) { data[threadIdx.x] = data[threadIdx.x] << 4 | data[threadIdx.x] >> 28; }

extern "C" __global__ void reverse(LOCAL staged, int *data) {
  at<int>(staged)[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = at<int>(staged)[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void reverse_sum(LOCAL ones, LOCAL tens, int *data) {
  at<char>(ones)[threadIdx.x] = data[threadIdx.x], at<int>(tens)[threadIdx.x] = 10 * data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = at<char>(ones)[blockDim.x - 1 - threadIdx.x] + at<int>(tens)[blockDim.x - 1 - threadIdx.x];
}
