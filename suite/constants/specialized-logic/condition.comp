#version 450
layout(local_size_x = 1) in;
layout(constant_id = 0) const int tile = 16;
const bool small = tile < 4, large = tile > 4, whole = tile % 8 == 0;
const bool usable = USABLE;
layout(std430, binding = 0) buffer Result { uint code; };

void main() {
  code = 7u;
  if (!usable)
    code = 99u;
}
