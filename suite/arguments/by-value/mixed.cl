kernel void receive(global long *seen, char a, long b, uchar c, short d, char e, int f, ushort g, float h) {
  seen[0] = a, seen[1] = b, seen[2] = c, seen[3] = d, seen[4] = e, seen[5] = f, seen[6] = g, seen[7] = (long)h;
}
