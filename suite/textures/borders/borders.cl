constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void run(read_only image2d_t four, read_only image2d_t one, read_only image2d_t whole, global float4 *seen) {
  seen[0] = read_imagef(four, border, (int2)(-1, 0));
  seen[1] = read_imagef(one, border, (int2)(0, 2));
  seen[2] = convert_float4(read_imageui(whole, border, (int2)(2, 0)));
  seen[3] = read_imagef(one, border, (int2)(1, 1));
  seen[4] = convert_float4(read_imageui(whole, border, (int2)(1, 1)));
}
