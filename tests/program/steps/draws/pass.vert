#version 450
layout(location = 0) in vec3 place;
layout(location = 1) in vec4 given;
layout(location = 0) out vec4 shade;

void main() {
  gl_Position = vec4(place + vec3(0.5 * gl_InstanceIndex, 0, 0), 1);
  shade = given;
}
