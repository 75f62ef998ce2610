#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 2) in;
layout(buffer_reference) buffer Floats { float at[]; };
layout(push_constant) uniform Values { Floats from; float factor; Floats to; };

void main() { to.at[gl_LocalInvocationID.x] = factor * from.at[gl_LocalInvocationID.x]; }
