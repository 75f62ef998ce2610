#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Seen { uvec4 seen[]; };

void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  seen[16 * id.y + id.x] = uvec4(255 * textureLod(picture, (vec2(id) - 6.5) / vec2(3, 5), 0) + 0.5);
}
