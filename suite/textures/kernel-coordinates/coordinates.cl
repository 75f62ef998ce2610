constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void run(read_only image1d_t line, read_only image2d_t plane, read_only image3d_t volume, global int *seen) {
  int i = get_global_id(0), k = i - 4;
  seen[i] = read_imagei(line, edge, k).x;
  seen[16 + i] = read_imagef(plane, edge, (float2)(k + 0.75f)).y;
  seen[32 + i] = read_imagef(plane, border, (float2)(k + 0.25f, 1)).w;
  seen[48 + i] = read_imageui(volume, edge, (int4)(k, k, k, 0)).z;
  seen[64 + i] = read_imageui(volume, border, (float4)(1.5f, 1.5f, k + 0.5f, 0)).x;
  int facts[6] = {
    get_image_width(line), get_image_dim(plane).x, get_image_height(plane),
    get_image_dim(volume).x, get_image_dim(volume).y, get_image_depth(volume),
  };
  seen[80 + i] = facts[i % 6];
}
