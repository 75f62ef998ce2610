#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) buffer Out { int found[]; };
layout(binding = 1) uniform accelerationStructureEXT scenes[3];

#define TRACE(k) \
  rayQueryInitializeEXT(query, scenes[k], 0, 0xff, vec3(0), 0, vec3(0, 0, 1), 10); \
  while (rayQueryProceedEXT(query)) {} \
  found[k] = rayQueryGetIntersectionTypeEXT(query, true) == 0 ? -1 : rayQueryGetIntersectionInstanceCustomIndexEXT(query, true);

void main() {
  rayQueryEXT query;
  TRACE(0)
  TRACE(1)
  TRACE(2)
}
