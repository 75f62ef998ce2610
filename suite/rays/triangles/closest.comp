#include "../../include/ray.h"

void main() {
  rayQueryEXT query;
  START(query, rays[ID], gl_RayFlagsNoneEXT, 0xff);
  while (rayQueryProceedEXT(query)) {
    if (rayQueryGetIntersectionGeometryIndexEXT(query, false) != ID % 4) rayQueryConfirmIntersectionEXT(query);
  }
  int found[5] = {-1, -1, -1, -1, -1};
  if (HAS_HIT(query)) {
    vec2 weights = rayQueryGetIntersectionBarycentricsEXT(query, true);
    found[0] = rayQueryGetIntersectionGeometryIndexEXT(query, true);
    found[1] = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    found[2] = sixteenths(rayQueryGetIntersectionTEXT(query, true));
    found[3] = sixteenths(weights.x);
    found[4] = sixteenths(weights.y);
  }
  for (uint k = 0; k < 5; k++) result[5 * ID + k] = found[k];
}
