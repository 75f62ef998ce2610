__kernel void nested(__global uint *result, __global const uint *turn, __global const uint *pick) {
  uint i = (uint)get_global_id(0);
  uint grid[ROWS][COLUMNS];
  for (uint r = 0; r < ROWS; r++) {
    uint row = (turn[i] + r) % ROWS;
    for (uint column = 0; column < COLUMNS; column++)
      grid[row][column] = 10000 * i + 100 * row + column;
  }
  result[i] = grid[pick[i] % ROWS][turn[i] % COLUMNS];
}
