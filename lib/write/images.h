/* The images of a result, as files of an archive. */
#ifndef FR_WRITE_IMAGES_H
#define FR_WRITE_IMAGES_H

#include "write/archive.h"

#define FR_IMAGE_PATH_SIZE 40

/* Gives the path of a map's image, such as "textures/image_0.png". False if there is no map, or its image was not sent
 * or is neither PNG nor JPEG. */
bool fr_map_path(const fr_model *model, const fr_map *map, char path[FR_IMAGE_PATH_SIZE]);

/* Adds each image that has a path, once, if a map of the result shows it whose fr_map_kind has its bit in `kinds`. */
fr_status fr_archive_add_images(fr_archive *archive, unsigned kinds);

#endif
