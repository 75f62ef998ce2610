#version 450
#include "bindings.glsl"

void main() {
  uint i = gl_GlobalInvocationID.x;
  uint grid[ROWS][COLUMNS];
  for (uint r = 0; r < ROWS; r++) {
    uint row = (turn[i] + r) % ROWS;
    for (uint column = 0; column < COLUMNS; column++)
      grid[row][column] = 10000 * i + 100 * row + column;
  }
  result[i] = grid[pick[i] % ROWS][turn[i] % COLUMNS];
}
