#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(location = 0) out vec4 colour;

void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 0xff, vec3(gl_FragCoord.xy, 0), 0, vec3(0, 0, 1), 10);
  while (rayQueryProceedEXT(query)) {}
  colour = vec4(rayQueryGetIntersectionTypeEXT(query, true));
}
