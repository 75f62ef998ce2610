#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Out { float result; };
layout(push_constant) uniform Values { float factor; };

void main() { result = factor; }
