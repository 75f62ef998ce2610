extern "C" __global__ void receive(long long *seen, signed char a, long long b, unsigned char c, short d, signed char e,
                                   int f, unsigned short g, float h) {
  seen[0] = a, seen[1] = b, seen[2] = c, seen[3] = d, seen[4] = e, seen[5] = f, seen[6] = g, seen[7] = (long long)h;
}
