#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

__kernel void nearest(__global const FLOAT *x, __global FLOAT *whole) {
  whole[get_global_id(0)] = round(x[get_global_id(0)]);
}
