#version 450
#extension GL_EXT_mesh_shader : require
layout(location = 0) flat in uvec2 of_vertex;
layout(location = 1) perprimitiveEXT flat in uint of_primitive;
layout(location = 0) out vec4 colour;

void main() { colour = vec4(of_vertex.x, of_primitive, of_vertex.y, gl_PrimitiveID); }
