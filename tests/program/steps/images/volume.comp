#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform itexture3D volume;
layout(binding = 1) uniform sampler how;
layout(binding = 2, rgba32i) writeonly uniform iimage1D row;

void main() {
  int i = int(gl_GlobalInvocationID.x);
  imageStore(row, i, textureLod(isampler3D(volume, how), vec3(1.75, 0.5, (i + 0.5) / 4), 0));
}
