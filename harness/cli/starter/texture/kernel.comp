#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, rgba8) writeonly uniform image2D halved;

void main() {
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  imageStore(halved, at, textureLod(picture, (vec2(at) + 0.5) / 4, 0));
}
