#include "../../include/ray.h"
layout(binding = 3) readonly buffer Boxes { float boxes[][6]; };

void main() {
  Ray ray = rays[ID];
  rayQueryEXT query;
  START(query, ray, FLAGS, 0xff);
  bool is_opaque = false;
  while (rayQueryProceedEXT(query)) {
    if (rayQueryGetIntersectionTypeEXT(query, false) != gl_RayQueryCandidateIntersectionAABBEXT) continue;
    float box[6] = boxes[rayQueryGetIntersectionPrimitiveIndexEXT(query, false)];
    // A generated hit must lie within what is left of the ray.
    float far = HAS_HIT(query) ? rayQueryGetIntersectionTEXT(query, true) : ray.far;
    if (box[0] < ray.origin.x && ray.origin.x < box[3] && box[5] < far) {
      is_opaque = rayQueryGetIntersectionCandidateAABBOpaqueEXT(query);
      rayQueryGenerateIntersectionEXT(query, box[5]);
    }
  }
  ivec4 found = ivec4(rayQueryGetIntersectionTypeEXT(query, true), 0, 0, 0);
  if (HAS_HIT(query)) {
    found.y = rayQueryGetIntersectionPrimitiveIndexEXT(query, true);
    found.z = sixteenths(rayQueryGetIntersectionTEXT(query, true));
    found.w = int(is_opaque && found.x == gl_RayQueryCommittedIntersectionGeneratedEXT);
  }
  for (uint k = 0; k < 4; k++) result[4 * ID + k] = found[k];
}
