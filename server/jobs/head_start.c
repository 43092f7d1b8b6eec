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
        self->store->write_ahead(self->blob, bytes, size, !self->forecast);
    return fits;
}

static void write_vertices(void *user)
{
    const head_start *self = user;
    fr_forecast_write(self->forecast, &(fr_sink){write_ahead, user});
}

static void write_images(head_start *self)
{
    if (!self->has_begun)
        fr_model_write_images(self->model, &(fr_sink){write_ahead, self});
    self->has_begun = true;
}

void head_start_begin(head_start *self)
{
    if (count_image_bytes(self->model) >= LEAST_IMAGE_BYTES)
        write_images(self);
}

bool head_start_take(head_start *self, fr_forecast *forecast, size_t cell_count)
{
    if (cell_count > BLOB_MOST_LEAD_BYTES / CELL_TEXT_BYTES || !(self->thread = pool_create_aside("forecaster")))
        return false;
    write_images(self);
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
    if (!self->has_begun)
        return;
    pool_destroy(self->thread);
    fr_forecast_free(self->forecast);
    if (opening)
        self->store->place(self->blob, find_data(opening, size));
    *self = (head_start){0};
}
