kernel void deal(global const V *a, global V *dealt, global V *named) {
  size_t n = get_global_id(0);
  V x = a[n], y;
  y.even = x.hi;
  y.odd = x.lo;
  dealt[n] = y;
  x.hi.hi = x.odd.even;
  x.s012 = a[n].sFa3;
  named[n] = x;
}
