kernel void twice(global uint *marks) { marks[get_global_id(0)] *= 2; }
