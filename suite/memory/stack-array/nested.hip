extern "C" __global__ void nested(unsigned *result, const unsigned *turn, const unsigned *pick) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned grid[ROWS][COLUMNS];
  for (unsigned r = 0; r < ROWS; r++) {
    unsigned row = (turn[i] + r) % ROWS;
    for (unsigned column = 0; column < COLUMNS; column++)
      grid[row][column] = 10000 * i + 100 * row + column;
  }
  result[i] = grid[pick[i] % ROWS][turn[i] % COLUMNS];
}
