typedef unsigned __int128 Wide;

extern "C" __global__ void divide(const Wide *top, const Wide *bottom, Wide *quotient) {
  quotient[threadIdx.x] = top[threadIdx.x] / bottom[threadIdx.x];
}
