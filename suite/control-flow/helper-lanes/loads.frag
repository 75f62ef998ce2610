#version 450
layout(std430, binding = 0) buffer Marks { uint marks[]; };
layout(std430, binding = 1) readonly buffer Heights { float heights[]; };
layout(location = 0) out vec4 colour;

void main() {
  int index = 24 * int(gl_FragCoord.y) + int(gl_FragCoord.x);
  marks[index] = 1;
  float height = heights[index];
  colour = vec4(dFdx(height), dFdy(height), 0, 1);
}
