extern "C" __global__ void convert(double given, ${spell(T)} *out) { *out = CONVERT(VALUE); }
