#version 450
layout(location = 0) in float ramps[2];
layout(location = 0) out vec4 colour;

void main() {
  int x = int(gl_FragCoord.x);
  colour = vec4(interpolateAtOffset(ramps[1], vec2(-0.5, 0)), interpolateAtOffset(ramps[x % 2], vec2((x % 4 - 2) * 0.125, 0.25)),
                interpolateAtCentroid(ramps[x % 2]), ramps[0]);
}
