#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void pick(global const half4 *in, global float *out) {
  half4 lanes = in[get_local_id(0)];
  out[get_local_id(0)] = (float)lanes.lo.hi + (float)lanes.hi.lo;
}
