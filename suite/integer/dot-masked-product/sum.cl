kernel void two_products(global const uchar4 *a, global const uchar4 *b, global uint *sum) {
  uint n = get_local_id(0);
  uchar4 p = a[n], q = b[n];
  uint low = (uint)p.x * q.x, high = (uint)p.y * q.y;
  sum[n] = (low OP 0x3f0u) + high;
}
