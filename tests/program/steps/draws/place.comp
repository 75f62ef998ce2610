#version 450
layout(binding = 0) buffer Out { vec3 place[]; };

// Clockwise, so a back face.
void main() {
  place[0] = vec3(-1, -1, 0);
  place[1] = vec3(3, -1, 0);
  place[2] = vec3(-1, 3, 0);
}
