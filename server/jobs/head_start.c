#include "jobs/head_start.h"

#include <assert.h>
#include <endian.h>
#include <string.h>

#define LEAST_IMAGE_BYTES (256 << 10) /* To be worth storing without a forecast. */
#define CELL_TEXT_BYTES 1300          /* Of JSON, with some to spare. */

static bool count_bytes(void *user, const void *bytes, size_t size)
{
    (void)bytes;
    *(uint64_t *)user += size;
    return true;
}

uint64_t count_image_bytes(const fr_model *model)
{
    uint64_t size = 0;
    fr_model_write_images(model, &(fr_sink){count_bytes, &size});
    return size;
}

static bool write_ahead(void *user, const void *bytes, size_t size)
{
    head_start *self = user;
    bool fits = size <= self->room;
    self->room = fits ? self->room - size : 0;
    if (fits)
        self->store->write_ahead(self->blob, self->hole, bytes, size, !self->forecast);
    return fits;
}

static void write_vertices(void *user)
{
    const head_start *self = user;
    fr_forecast_write(self->forecast, &(fr_sink){write_ahead, user});
}

/* A hole takes no disk, but counts in the file's length. So it is no larger than what is likely to follow it. */
static void write_images(head_start *self, uint64_t likely_bytes)
{
    uint64_t hole = (likely_bytes / BLOB_HOLE_UNIT_BYTES + 1) * BLOB_HOLE_UNIT_BYTES;
    self->hole = hole < BLOB_MOST_HOLE_BYTES ? hole : BLOB_MOST_HOLE_BYTES;
    fr_model_write_images(self->model, &(fr_sink){write_ahead, self});
}

void head_start_begin(head_start *self)
{
    uint64_t size = count_image_bytes(self->model);
    if (size >= LEAST_IMAGE_BYTES)
        write_images(self, size);
}

bool head_start_take(head_start *self, fr_forecast *forecast, size_t cell_count)
{
    size_t most_cells = (self->hole ? self->hole : BLOB_MOST_HOLE_BYTES) / CELL_TEXT_BYTES;
    if (cell_count > most_cells || !(self->thread = pool_create_aside("forecaster")))
        return false;
    if (!self->hole)
        write_images(self, count_image_bytes(self->model) + 2 * cell_count * CELL_TEXT_BYTES);
    self->forecast = forecast;
    self->vertices = (pool_item){.run = write_vertices, .user = self};
    pool_submit(self->thread, &self->vertices);
    pool_close(self->thread);
    return true;
}

/* A GLB opens with 20 bytes, whose fourth word is the length of the JSON after them. Its binary chunk has 8 more. */
static uint64_t find_data(const char *opening, size_t size)
{
    assert(size >= 20);
    (void)size;
    uint32_t text_size;
    memcpy(&text_size, opening + 12, sizeof text_size);
    return 20 + (uint64_t)le32toh(text_size) + 8;
}

void head_start_end(head_start *self, const char *opening, size_t size)
{
    if (!self->hole)
        return;
    pool_destroy(self->thread);
    fr_forecast_free(self->forecast);
    if (opening)
        self->store->place(self->blob, find_data(opening, size));
    *self = (head_start){0};
}
