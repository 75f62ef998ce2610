#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 1) in;
layout(std430, binding = 0) buffer Word { uint word; };

void main() {
  // The variable hides the constant from the front end, so that the optimiser folds the cast.
  V lanes = V(LANES);
  word = uint(pack32(lanes));
}
