#version 450
layout(push_constant) uniform Values { float first; };
layout(location = 0) out Sent { flat mat2 turn; flat float shade[2]; } sent;

void main() {
  gl_Position = vec4(0, 0, 0, 1);
  gl_PointSize = 1;
  sent.turn = mat2(1);
  sent.shade = float[](0, first);
}
