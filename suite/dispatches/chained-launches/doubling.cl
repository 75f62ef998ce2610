kernel void run(global const uint *restrict from, global uint *restrict to, uint reach) {
  uint i = get_global_id(0);
  to[i] = from[i] + (i >= reach ? from[i - reach] : 0);
}
