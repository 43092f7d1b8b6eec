/* What every format says about a fragment besides its triangles. */
#ifndef FR_WRITE_NODE_H
#define FR_WRITE_NODE_H

#include "base/output.h"
#include "mesh/result.h"

/* Without quotes; it needs no escapes. */
void fr_node_write_name(size_t fragment, fr_output *output);

/* These write members of a JSON object, with no comma before or after. */
void fr_node_write_translation(const fr_result *result, size_t fragment, fr_output *output);
void fr_node_write_extras(const fr_result *result, size_t fragment, fr_output *output);

#endif
