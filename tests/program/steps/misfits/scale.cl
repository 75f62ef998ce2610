kernel void scale(global float *out, float factor) { *out = factor; }
