kernel void pick(global const uint *mode, global ushort *out) {
  ushort value = 0x1843;
  switch (mode[0]) {
  case 0:
    break;
  case 1:
    barrier(CLK_LOCAL_MEM_FENCE);
    break;
  default:
    value = 0;
  }
  out[get_global_id(0)] = value;
}
