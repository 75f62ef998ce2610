kernel void run(global const float4 *given, write_only image2d_t bytes, write_only image2d_t signed_bytes,
                write_only image2d_t halves) {
  int i = get_global_id(0);
  int2 at = (int2)(i % 4, i / 4);
  write_imagef(bytes, at, given[i]);
  write_imagef(signed_bytes, at, given[i]);
  write_imagef(halves, at, given[i]);
}
