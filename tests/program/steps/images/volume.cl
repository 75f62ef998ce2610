kernel void run(read_only image3d_t volume, sampler_t how, write_only image1d_t row) {
  int i = get_global_id(0);
  write_imagei(row, i, read_imagei(volume, how, (float4)(1.75f, 0.5f, (i + 0.5f) / 4, 0)));
}
