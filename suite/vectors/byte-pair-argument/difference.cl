__kernel void difference(__global float *out, char2 pair) { *out = (float)pair.x - (float)pair.y; }
