uint bump(uint *place, uint by) {
  if (!place)
    return 4000;
  uint before = *place;
  *place += by;
  return before;
}

kernel void choose(global uint *cells, global uint *seen) {
  local uint shelf[12];
  uint n = get_global_id(0), mine = 300;
  shelf[n] = 20;
  uint *places[4] = {&cells[n], &shelf[n], &mine, 0};
  uint before = bump(places[n % 4], n + 50);
  seen[n] = before + (shelf[n] + mine - 320);
}
