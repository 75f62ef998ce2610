#define ASK(image, order, type) (int2)(get_image_channel_order(image) == order, get_image_channel_data_type(image) == type)

kernel void run(read_only image2d_t first, read_only image2d_t second, read_only image2d_t third, global int2 *seen) {
#if READ
  const sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  seen[3] = (int2)(read_imagef(second, plain, (int2)(0)).x, read_imagei(third, plain, (int2)(0)).x) + 1;
#else
  seen[3] = 1;
#endif
  seen[0] = ASK(first, CLK_RGBA, CLK_UNORM_INT8);
  seen[1] = ASK(second, CLK_BGRA, CLK_UNORM_INT8);
  seen[2] = ASK(third, CLK_RGBA, CLK_SIGNED_INT32);
}
