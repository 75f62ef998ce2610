kernel void scale(char by, global int *data) { data[get_global_id(0)] *= by; }
