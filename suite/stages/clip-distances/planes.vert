#version 450
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[CLIPS]; float gl_CullDistance[2]; };

// The second instance is culled.
void main() {
  vec2 at = 16 * vec2(gl_VertexIndex == 1, gl_VertexIndex == 2);
  gl_Position = vec4(at / 4 - 1, 0.5, 1);
  for (int k = 0; k < CLIPS; k++) gl_ClipDistance[k] = k == 0 ? at.x - 2 : k == CLIPS - 1 ? 5 - at.y : 1;
  gl_CullDistance[0] = at.x - 4;
  gl_CullDistance[1] = gl_InstanceIndex == 1 ? -1 : 1;
}
