kernel void run(global const int4 *given, write_only image2d_t bytes, write_only image2d_t words,
                write_only image2d_t unsigned_bytes) {
  int i = get_global_id(0);
  int2 at = (int2)(i % 4, i / 4);
  write_imagei(bytes, at, given[i]);
  write_imagei(words, at, given[i]);
  write_imageui(unsigned_bytes, at, as_uint4(given[i]));
}
