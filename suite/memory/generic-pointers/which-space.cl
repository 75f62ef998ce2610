kernel void classify(global uint *cells, global uint *seen) {
  local uint shelf[12];
  uint n = get_global_id(0), mine;
  uint *places[3] = {&cells[n], &shelf[n], &mine};
  uint *place = places[cells[n]];
  seen[n] = (to_global(place) != 0) + 2 * (to_local(place) != 0) + 4 * (to_private(place) != 0);
}
