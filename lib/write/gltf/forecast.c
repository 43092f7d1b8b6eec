#include "write/gltf/forecast.h"

#include <pthread.h>
#include <time.h>

#include "write/gltf/gltf.h"

/* A smaller result is stored about as soon as a thread has started. The sizes are usual ones. */
#define LEAST_BYTES (512 << 10)
#define CELL_BYTES 2500
#define TRIANGLE_BYTES 20

#define SPARE_FRAGMENTS 256 /* Beyond two for each cell. The forecast ends where there are more. */
#define BUDGET_DIVISOR 8    /* The cut keeps the whole budget meanwhile. */

/* The reader looks for news at this interval, since waking it would cost the cut a system call each time. */
#define NAP_NANOSECONDS 200000

/* Cells that were cut in a row. */
typedef struct fr_cut_run {
    const fr_fragment *fragments;
    size_t count, end_turn;
    atomic_bool is_done;
} cut_run;

struct fr_forecast {
    fr_context context;
    fr_arena arena; /* Holds the forecast too. */
    const fr_result *result;
    cut_run *runs; /* Each at the turn of its first cell. */
    size_t cell_count;
    pthread_mutex_t lock; /* Held to read the result or its fragments, which is allowed until `is_over`. */
    atomic_bool is_over;
    uint32_t stride; /* Of the first vertices, whose run alone can be foreseen. */
    fr_palette palette;
    fr_unpacker unpacker;
};

/* ---- For the threads that cut ---- */

/* A failure stays in the forecast's own context, so the job never learns of it. */
static fr_forecast *create(fr_forecaster *maker, size_t cell_count)
{
    const fr_result *result = maker->result;
    fr_call call = result->arena.context->call;
    call.keep_going = NULL;
    call.memory_budget = (call.memory_budget + BUDGET_DIVISOR - 1) / BUDGET_DIVISOR;
    fr_context context;
    fr_context_begin(&context, &call, 0);
    fr_arena arena = fr_arena_make(&context);
    fr_forecast *self = fr_arena_zeroed(&arena, 1, sizeof *self);
    maker->runs = fr_arena_zeroed(&arena, cell_count, sizeof *maker->runs);
    maker->most_copies = 2 * cell_count + SPARE_FRAGMENTS;
    maker->copies = fr_arena_array(&arena, maker->most_copies, sizeof *maker->copies);
    if (!self || !maker->runs || !maker->copies) {
        fr_arena_release(&arena);
        return NULL;
    }
    fr_context_begin(&self->context, &call, arena.held_bytes);
    self->arena = arena;
    self->arena.context = &self->context;
    self->result = result;
    self->runs = maker->runs;
    self->cell_count = cell_count;
    pthread_mutex_init(&self->lock, NULL);
    return self;
}

static bool begin(fr_watcher *watcher, size_t cell_count)
{
    fr_forecaster *self = (fr_forecaster *)watcher;
    const fr_result *result = self->result;
    if (cell_count * CELL_BYTES + result->solid->triangles.count * TRIANGLE_BYTES < LEAST_BYTES)
        return false;
    self->taken = create(self, cell_count);
    if (self->taken && self->take(result->arena.context->call.user, self->taken, cell_count))
        return true;
    fr_forecast_free(self->taken);
    return false;
}

static void see(fr_watcher *watcher, size_t turn, size_t end_turn, const fr_fragment_list *fragments, size_t first)
{
    fr_forecaster *self = (fr_forecaster *)watcher;
    size_t count = fragments->count - first, start = atomic_fetch_add(&self->copy_count, count);
    if (start + count > self->most_copies)
        return;
    for (size_t i = 0; i < count; i++)
        self->copies[start + i] = fragments->items[first + i];
    cut_run *run = &self->runs[turn];
    run->fragments = self->copies + start;
    run->count = count;
    run->end_turn = end_turn;
    atomic_store_explicit(&run->is_done, true, memory_order_release);
}

static void end(fr_watcher *watcher)
{
    fr_forecast *self = ((fr_forecaster *)watcher)->taken;
    self->is_over = true;
    pthread_mutex_lock(&self->lock);
    pthread_mutex_unlock(&self->lock);
}

fr_forecaster fr_forecaster_make(const fr_result *result, fr_forecast_taker take)
{
    return (fr_forecaster){.watcher = {begin, see, end}, .result = result, .take = take};
}

/* ---- For the thread that follows them ---- */

static fr_status unpack(fr_forecast *self, const fr_primitive *primitive)
{
    if (!self->unpacker.arena) {
        FR_TRY(fr_palette_guess(&self->arena, self->result, &self->palette));
        self->unpacker = fr_unpacker_make(&self->arena, self->result, &self->palette);
    }
    fr_vertex_format format = fr_vertex_format_of(&self->palette, fr_primitive_material(&self->palette, primitive));
    self->stride = self->stride ? self->stride : format.stride;
    self->unpacker.vertices.count = 0;
    return format.stride == self->stride ? fr_unpack_vertices(&self->unpacker, primitive, &format) : FR_OK;
}

/* Steps to the fragment's next primitive and makes its vertices. False after the last, or if the forecast is over. */
static bool unpack_next(fr_forecast *self, fr_primitive *primitive)
{
    pthread_mutex_lock(&self->lock);
    bool has_next = !self->is_over && fr_primitive_next(primitive);
    if (has_next && unpack(self, primitive) != FR_OK)
        self->is_over = true;
    pthread_mutex_unlock(&self->lock);
    return has_next && !self->is_over;
}

static bool wait_for(const fr_forecast *self, const cut_run *run)
{
    while (!self->is_over && !run->is_done)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    return !self->is_over;
}

static void write_primitive(const fr_unpacker *unpacker, uint32_t triangle_count, fr_output *output)
{
    if (unpacker->vertices.count == 0)
        return;
    fr_output_bytes(output, unpacker->vertices.items, unpacker->vertices.count * sizeof(float));
    if (!fr_gltf_indices_follow(triangle_count))
        return;
    uint32_t vertex_count = (uint32_t)unpacker->corners.count;
    fr_gltf_indices_write(unpacker->indices.items, unpacker->indices.count, 0, vertex_count, output);
    fr_gltf_indices_pad(triangle_count, vertex_count, output);
}

void fr_forecast_write(fr_forecast *self, const fr_sink *sink)
{
    fr_output *output = fr_arena_array(&self->arena, 1, sizeof *output);
    if (!output)
        return;
    fr_output_begin(output, NULL, sink);
    const cut_run *run = self->runs, *last = run + self->cell_count;
    for (; run < last && output->status == FR_OK && wait_for(self, run); run = self->runs + run->end_turn)
        for (size_t i = 0; i < run->count; i++)
            for (fr_primitive primitive = {.fragment = &run->fragments[i]}; unpack_next(self, &primitive);)
                write_primitive(&self->unpacker, primitive.triangle_count, output);
    fr_output_flush(output);
}

void fr_forecast_free(fr_forecast *self)
{
    if (!self)
        return;
    pthread_mutex_destroy(&self->lock);
    fr_arena_release(&self->arena);
}
