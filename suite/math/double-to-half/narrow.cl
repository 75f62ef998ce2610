#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void narrow(__global const double2 *wide, __global half *out) {
  vstore_half2_rte(wide[get_global_id(0)], get_global_id(0), out);
}
