// Changes every word in place, so that the result shows a transfer in either direction that went missing.
__kernel void touch(__global uint *words) {
  for (size_t at = 4 * get_global_id(0), end = at + 4; at != end; at++)
    words[at] = words[at] * 3 + 1;
}
