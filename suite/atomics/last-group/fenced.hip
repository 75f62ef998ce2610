extern "C" __global__ void publish(volatile unsigned *partial, unsigned *finished, unsigned *total) {
  unsigned group = blockIdx.x, sum = 0;
  partial[group] = group * group + 1;
  __threadfence();
  if (atomicAdd(finished, 1u) != 23)
    return;
  __threadfence();
  for (unsigned k = 0; k < 24; k++)
    sum += partial[k];
  *total = sum;
}
