kernel void run(read_only image2d_t picture, sampler_t sampler, global uint4 *seen) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 at = ((float2)(x, y) - 6.5f) / (float2)(3, 5);
  seen[16 * y + x] = convert_uint4(255 * read_imagef(picture, sampler, at) + 0.5f);
}
