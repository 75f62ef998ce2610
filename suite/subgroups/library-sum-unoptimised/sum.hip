extern "C" __device__ int __ockl_wfred_add_i32(int);

extern "C" __global__ void wave_sum(const int *x, int *total) {
  total[threadIdx.x] = __ockl_wfred_add_i32(x[threadIdx.x]);
}
