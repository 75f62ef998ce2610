#version 460
// A compute shader with one ray for each thread. Binding 0 is the scene, 1 the rays, and 2 the results.
//
// Vulkan sets no precision for intersections. So every ray stays far from an edge, every distance and coordinate is a
// multiple of 1/16, and a shader gives it as the nearest number of sixteenths.
#extension GL_EXT_ray_query : require
#extension GL_EXT_ray_flags_primitive_culling : require

struct Ray {
  vec3 origin;
  float near;
  vec3 direction;
  float far;
};

// With the same capabilities all shaders share a device, on which a software driver compiles its builder only once.
layout(primitive_culling);
layout(local_size_x = 32) in;
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) readonly buffer Rays { Ray rays[]; };
layout(binding = 2) writeonly buffer Results { int result[]; };

#define ID gl_GlobalInvocationID.x
#define START(query, ray, flags, mask) \
  rayQueryInitializeEXT(query, scene, flags, mask, ray.origin, ray.near, ray.direction, ray.far)
#define HAS_HIT(query) (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)

int sixteenths(float x) { return int(round(16.0 * x)); }
