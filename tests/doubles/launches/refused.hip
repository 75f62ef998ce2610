__global__ void refused(int *out) { *out = undeclared; }
