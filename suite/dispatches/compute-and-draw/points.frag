#version 450
layout(binding = 2) buffer Drawn { uint drawn[]; };
layout(location = 0) flat in uint weight;
layout(location = 0) out uint colour;

void main() {
  drawn[uint(gl_FragCoord.x)] = weight;
  colour = weight;
}
