constant short3 steps[3] = {(short3)(1, 2, 3), (short3)(4, 5, 6), (short3)(7, 8, 9)};

kernel void run(global int *out) {
  short3 step = steps[get_global_id(0)];
  out[get_global_id(0)] = step.x * 100 + step.y * 10 + step.z;
}
