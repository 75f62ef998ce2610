constant sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void run(read_only image2d_t bgra, read_only image2d_t bytes, read_only image2d_t words, global int4 *seen) {
  int i = get_global_id(0);
  int2 at = (int2)(i % 4, i / 4);
  seen[i] = convert_int4_rte(255 * read_imagef(bgra, plain, at));
  seen[16 + i] = convert_int4_rte(127 * read_imagef(bytes, plain, at));
  seen[32 + i] = convert_int4_rte(65535 * read_imagef(words, plain, at));
}
