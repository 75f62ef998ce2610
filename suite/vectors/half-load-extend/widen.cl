__kernel void widen_row(__global const half *narrow, __global float${N} *wide) {
  wide[get_global_id(0)] = vloada_half${N}(get_global_id(0), narrow);
}
