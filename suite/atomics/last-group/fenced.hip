extern "C" __global__ void publish(volatile unsigned *partial, unsigned *finished, unsigned *total, unsigned launch) {
  unsigned group = blockIdx.x, sum = 0;
  partial[group] = group * group + launch;
  __threadfence();
  if (atomicAdd(finished, 1u) % GROUPS != GROUPS - 1)
    return;
  __threadfence();
  for (unsigned k = 0; k < GROUPS; k++)
    sum += partial[k];
  total[launch] = sum;
}
