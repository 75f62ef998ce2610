#version 450
layout(local_size_x = 8, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Seen { vec4 seen[]; };

void main() {
  uvec2 id = gl_GlobalInvocationID.xy;
  seen[16 * id.y + id.x] = textureLod(picture, (vec2(id) - vec2(6.25, 5.75)) * vec2(0.25, 0.5), 0);
}
