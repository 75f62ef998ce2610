// Where all memory is one space, the casts to the other two may succeed as well, so only the right one is tried.
kernel void classify(global uint *cells, global uint *seen) {
  local uint shelf[12];
  uint n = get_global_id(0), mine = 300, kind = cells[n];
  shelf[n] = 20;
  uint *places[3] = {&cells[n], &shelf[n], &mine};
  uint *place = places[kind];
  seen[n] = kind == 0 ? *to_global(place) : kind == 1 ? *to_local(place) : *to_private(place);
}
