// A null pointer stays null, and no other becomes it, on the way to generic and back.
kernel void convert(global uint *cells, global uint *seen) {
  local uint first;
  uint n = get_global_id(0), mine;
  global uint *in_global = cells[n] ? cells : 0;
  local uint *in_local = cells[n] ? &first : 0;
  private uint *in_private = cells[n] ? &mine : 0;
  uint *volatile through[3] = {in_global, in_local, in_private};
  seen[n] = (through[0] != 0) + 2 * ((local uint *)through[1] != 0) + 4 * (through[2] != 0);
}
