#version 450
layout(std430, binding = 0) buffer Marks { uint marks[]; };
layout(location = 0) out vec4 colour;

void main() {
  ivec2 at = ivec2(gl_FragCoord.xy);
  int index = 24 * at.y + at.x;
  WRITE;
  float product = float(at.x * at.y);
  colour = vec4(dFdxFine(product), dFdyFine(product), gl_HelperInvocation, 1);
}
