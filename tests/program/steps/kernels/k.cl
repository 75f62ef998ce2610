kernel void split(global uint *counts, uint n) {
  uint i = get_local_id(0);
  if (i < 3) counts[i] = i == 0 ? n : 1;
}

kernel void mark(global uint *marks) { marks[get_global_id(0)]++; }
