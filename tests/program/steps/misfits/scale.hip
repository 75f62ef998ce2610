__global__ void scale(float *out, float factor) { *out = factor; }
