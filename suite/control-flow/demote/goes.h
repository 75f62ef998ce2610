// The number of a pixel's quad, read as four bits, says which of its pixels go.
bool goes(ivec2 at) {
  return ((at.x / 2 + at.y / 2) >> (at.x % 2 + at.y % 2 * 2) & 1) == 1;
}
