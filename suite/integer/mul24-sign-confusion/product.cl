__kernel void unsigned_product(__global const int *a, __global const int *b, __global ulong *product) {
  size_t i = get_global_id(0);
  product[i] = (ulong)(uint)(a[i] >> (32 - BITS)) * (uint)(b[i] >> (32 - BITS));
}
