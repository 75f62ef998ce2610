#include "../../include/ray.h"

// The candidate's distance, in the byte of its geometry.
#define CANDIDATE(query) \
  (sixteenths(rayQueryGetIntersectionTEXT(query, false)) << 8 * rayQueryGetIntersectionGeometryIndexEXT(query, false))

void main() {
  rayQueryEXT DECLARED;
  START(FIRST, rays[ID], gl_RayFlagsNoneEXT, 0xff);
  START(SECOND, rays[63 - ID], gl_RayFlagsNoneEXT, 0xff);
  ivec2 seen = ivec2(0);
  bvec2 goes_on = bvec2(true);
  while (any(goes_on)) {
    if (goes_on.x) goes_on.x = rayQueryProceedEXT(FIRST);
    if (goes_on.y) goes_on.y = rayQueryProceedEXT(SECOND);
    if (goes_on.x) seen.x += CANDIDATE(FIRST);
    if (goes_on.y) seen.y += CANDIDATE(SECOND);
  }
  result[2 * ID] = seen.x;
  result[2 * ID + 1] = seen.y;
}
