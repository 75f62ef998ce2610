#version 450
layout(binding = 0) uniform SAMPLER image;
layout(binding = 1) buffer Out { float result; };

void main() { result = vec4(textureLod(image, AT(0), 0)).r; }
