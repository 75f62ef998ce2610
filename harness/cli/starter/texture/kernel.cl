kernel void run(read_only image2d_t picture, sampler_t how, write_only image2d_t halved) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(halved, at, read_imagef(picture, how, (convert_float2(at) + 0.5f) / 4));
}
