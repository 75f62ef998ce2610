kernel void optional(global const uint *absent, global const uint *present, global uint *seen) {
  size_t n = get_global_id(0);
  seen[n] = (absent ? absent[n] : 100) + (present ? present[n] : 200);
}
