kernel void count(global const uint *mode, global uint *counts) {
  if (mode[0] == 0) {
#if ${looped}
    for (uint round = 0; round < mode[1]; round++) atomic_inc(&counts[0]);
#else
    atomic_add(&counts[0], mode[1]);
#endif
  } else {
    atomic_add(&counts[1], 7);
  }
}
