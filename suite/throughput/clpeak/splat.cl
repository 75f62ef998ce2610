// The work-item's id copied into both lanes of a vector that is carried round a loop.
__kernel void splat(__global int2 *result, int2 scale, int rounds) {
  int2 both = (int2)((int)get_local_id(0) + BIAS);
  int2 sum = both;
  for (int k = 0; k < rounds; k++)
    sum = sum * scale + both;
  result[get_global_id(0)] = sum;
}
