#version 450
#include "../pixel.h"

void main() {
  int pixel = 2048 * gl_InstanceIndex + gl_VertexIndex / 3;
  gl_Position = corner(pixel % WIDTH, pixel / WIDTH, gl_VertexIndex % 3);
}
