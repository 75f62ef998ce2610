// The idiom that compilers turn into a rotate.
__kernel void spin(__global const WORD *bits, __global const WORD *count, __global WORD *turned) {
  size_t i = get_global_id(0);
  WORD last = 8 * sizeof(WORD) - 1;
  turned[i] = bits[i] << (count[i] & last) | bits[i] >> (-count[i] & last);
}
