#include "../../include/ray.h"

uint at;

void put(int value) { result[at++] = value; }

void put(vec3 point) {
  for (int axis = 0; axis < 3; axis++) put(sixteenths(point[axis]));
}

void main() {
  rayQueryEXT query;
  START(query, rays[ID], gl_RayFlagsNoneEXT, 0xff);
  while (rayQueryProceedEXT(query)) {}
  if (!HAS_HIT(query)) return;
  at = 26 * ID;
  put(rayQueryGetIntersectionInstanceIdEXT(query, true));
  put(rayQueryGetIntersectionInstanceCustomIndexEXT(query, true));
  put(int(rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT(query, true)));
  put(sixteenths(rayQueryGetIntersectionTEXT(query, true)));
  put(int(rayQueryGetIntersectionFrontFaceEXT(query, true)));
  put(rayQueryGetIntersectionObjectRayDirectionEXT(query, true));
  put(rayQueryGetIntersectionObjectRayOriginEXT(query, true));
  put(rayQueryGetIntersectionWorldToObjectEXT(query, true) * vec4(rayQueryGetWorldRayOriginEXT(query), 1));
  mat4x3 matrix = rayQueryGetIntersectionObjectToWorldEXT(query, true);
  for (int k = 0; k < 12; k++) put(sixteenths(matrix[k % 4][k / 4]));
}
