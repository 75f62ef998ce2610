kernel void turn(global uint *data) { data[get_global_id(0)] = rotate(data[get_global_id(0)], 4u); }
