/* Wavefront OBJ, alone or beside its material library. */
#ifndef FR_WRITE_OBJ_H
#define FR_WRITE_OBJ_H

#include "base/numbering.h"
#include "write/writer.h"

/* A distinct name for each material that OBJ and MTL can spell: first the interiors', then the model's. */
fr_status fr_obj_name_materials(fr_writer *writer, fr_numbering *names);

/* `library` may be NULL. */
fr_status fr_obj_write(fr_writer *writer, const fr_numbering *names, const char *library);

#endif
