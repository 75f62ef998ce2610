kernel void saturate(global const V *a, global char${LANES} *to_i8, global uchar${LANES} *to_u8,
                     global short${LANES} *to_i16, global ushort${LANES} *to_u16, global int${LANES} *to_i32,
                     global uint${LANES} *to_u32, global long${LANES} *to_i64, global ulong${LANES} *to_u64) {
  size_t n = get_global_id(0);
  to_i8[n] = convert_char${LANES}_sat(a[n]);
  to_u8[n] = convert_uchar${LANES}_sat(a[n]);
  to_i16[n] = convert_short${LANES}_sat(a[n]);
  to_u16[n] = convert_ushort${LANES}_sat(a[n]);
  to_i32[n] = convert_int${LANES}_sat(a[n]);
  to_u32[n] = convert_uint${LANES}_sat(a[n]);
  to_i64[n] = convert_long${LANES}_sat(a[n]);
  to_u64[n] = convert_ulong${LANES}_sat(a[n]);
}
