kernel void run(global uint *out) { out[get_local_id(0)] = get_local_id(0) + 1; }
