#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Out { uint proceeds; };

void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 10);
  proceeds = uint(rayQueryProceedEXT(query));
}
