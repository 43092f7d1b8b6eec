#include "jobs/compute.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/machine.h"
#include "base/metrics.h"

/* The span of the whole job's progress that one call of the library stands for. */
typedef struct stage {
    double from, to;
} stage;

static const stage READING = {0, 0.05}, REPAIRING = {0.05, 0.1}, CUTTING = {0.1, 0.8}, WRITING = {0.8, 0.99};

typedef struct computation {
    const workshop *shop;
    order *wanted;
    compute_control *control;
    outcome *out;
    fr_call call;
    fr_error failure;
    stage current;
    double deadline, trial_end, lap_start;
    atomic_bool gave_way;
    bundle loaded; /* The mesh, unless it came with the order. */
    uint64_t written_bytes;
    prepared_mesh *mesh;
    fr_result *result;
    product_draft *draft;
} computation;

static bool keep_going(void *user, double progress)
{
    computation *self = user;
    double overall = self->current.from + (self->current.to - self->current.from) * progress;
    double known = self->control->progress;
    while (overall > known && !atomic_compare_exchange_weak(&self->control->progress, &known, overall)) {
    }
    double now = clock_seconds();
    if (self->control->account.evicted || (self->shop->trial_seconds > 0 && now > self->trial_end))
        self->gave_way = true;
    return !self->control->stop && !self->gave_way && now < self->deadline;
}

static bool take_memory(computation *self, size_t bytes)
{
    bool granted = memory_take(self->shop->memory, &self->control->account, bytes);
    if (granted)
        shelf_shrink(self->shop->shelf, memory_room(self->shop->memory));
    else
        self->gave_way = true;
    return granted;
}

static void give_memory(computation *self, size_t bytes)
{
    memory_give(self->shop->memory, &self->control->account, bytes);
}

static void *reallocate(void *user, void *block, size_t old_size, size_t new_size)
{
    computation *self = user;
    if (!new_size) {
        free(block);
        give_memory(self, old_size);
        return NULL;
    }
    size_t growth = new_size > old_size ? new_size - old_size : 0;
    if (!take_memory(self, growth))
        return NULL;
    void *moved = realloc(block, new_size);
    if (moved)
        machine_prefer_huge_pages(moved, new_size);
    size_t unused = moved ? old_size + growth - new_size : growth;
    if (unused)
        give_memory(self, unused);
    return moved;
}

static void share(void *user, fr_step step, void *work)
{
    const computation *self = user;
    pool_share(self->shop->workers, step, work);
}

static bool write_to_draft(void *user, const void *bytes, size_t size)
{
    computation *self = user;
    uint64_t limit = self->shop->limits->max_result_bytes;
    self->written_bytes += size;
    if (self->written_bytes > limit)
        return problem_set(&self->out->error, 422, "result_too_large",
                           "The result is larger than %" PRIu64 " bytes. Ask for less, or raise --max-result.", limit);
    return self->shop->store->append(self->draft->blob, bytes, size, &self->out->error);
}

static double lap(computation *self)
{
    double began = self->lap_start;
    self->lap_start = clock_seconds();
    return self->lap_start - began;
}

static bool check(computation *self, fr_status status)
{
    problem *error = &self->out->error;
    if (status == FR_OK)
        return true;
    if (status == FR_ERR_WRITE)
        return error->status ? false : problem_out_of_memory(error);
    if (status != FR_ERR_CANCELLED)
        return problem_from_library(error, &self->failure);
    /* A computation is stopped either because nobody waits for it, or for this reason. */
    if (self->control->stop)
        return problem_shutting_down(error);
    return problem_set(error, 422, "job_timeout",
                       "The job ran for more than %g seconds. Ask for less, or raise --job-timeout.",
                       self->shop->limits->job_timeout_seconds);
}

static bool load_mesh(computation *self)
{
    uint64_t bytes = self->wanted->stored_bytes;
    if (!take_memory(self, bytes))
        return problem_out_of_memory(&self->out->error);
    return bundle_load(&self->loaded, self->shop->store, self->wanted->mesh_hash, &self->out->error);
}

static void unload_mesh(computation *self)
{
    if (self->loaded.count)
        give_memory(self, self->wanted->stored_bytes);
    bundle_free(&self->loaded);
}

static bool read_model(computation *self, fr_call call)
{
    order *wanted = self->wanted;
    const bundle *files = wanted->upload.count ? &wanted->upload : &self->loaded;
    self->current = READING;
    if (!*wanted->mesh_hash)
        return check(self, fr_model_box(wanted->recipe, &call, &self->mesh->model, &self->failure));
    if (!files->count && !load_mesh(self))
        return false;
    char decoder[PATH_MAX];
    call.decoder = fr_decoder_find(decoder, sizeof decoder) ? decoder : NULL;
    return check(
        self, fr_model_read(files->files, files->count, wanted->mesh_hash, &call, &self->mesh->model, &self->failure));
}

static bool make_mesh(computation *self)
{
    fr_call call;
    prepared_mesh *mesh = self->mesh = prepared_begin(&self->call, &call);
    if (!mesh)
        return problem_out_of_memory(&self->out->error);
    bool read = read_model(self, call);
    unload_mesh(self);
    if (!read)
        return false;
    self->out->times.read = lap(self);
    self->current = REPAIRING;
    return check(self, fr_model_repair(mesh->model, self->wanted->recipe, &call, &mesh->solid, &self->failure));
}

/* The job needs the same memory and the same stored mesh as if it had prepared the mesh itself. */
static bool reuse_mesh(computation *self)
{
    const order *wanted = self->wanted;
    if (!wanted->upload.count && !bundle_require(self->shop->store, wanted->mesh_hash, &self->out->error))
        return false;
    if (!take_memory(self, self->mesh->bytes))
        return problem_out_of_memory(&self->out->error);
    self->out->times.read = lap(self);
    return true;
}

static bool obtain_mesh(computation *self)
{
    const order *wanted = self->wanted;
    if (wanted->fresh || !*wanted->mesh_hash)
        return make_mesh(self);
    char key[FR_HASH_SIZE];
    if (!check(self, fr_solid_key(wanted->recipe, wanted->mesh_hash, key, &self->failure)))
        return false;
    self->mesh = shelf_find(self->shop->shelf, key);
    metrics_count_prepared(self->mesh != NULL);
    if (self->mesh)
        return reuse_mesh(self);
    if (!make_mesh(self))
        return false;
    shelf_offer(self->shop->shelf, self->mesh, key);
    return true;
}

static bool cut(computation *self)
{
    self->current = CUTTING;
    return check(
        self, fr_solid_fracture(self->mesh->solid, self->wanted->recipe, &self->call, &self->result, &self->failure));
}

static bool write_product(computation *self)
{
    fr_sink to_draft = {write_to_draft, self};
    fr_sink to_note = buffer_sink(&self->draft->note);
    self->current = WRITING;
    if (!self->result)
        return check(self, fr_solid_describe(self->mesh->solid, &to_draft, &self->failure));
    return check(self, fr_result_write(self->result, &self->call, &to_draft, &self->failure)) &&
           check(self, fr_result_summarize(self->result, &to_note, &self->failure));
}

static void draft_product(computation *self)
{
    const order *wanted = self->wanted;
    blob_store *store = self->shop->store;
    const char *type = wanted->recipe ? fr_format_media_type(fr_recipe_format(wanted->recipe)) : "application/json";
    product_draft *draft = self->draft;
    draft->began = self->lap_start;
    draft->blob = store->draft(store, order_product_kind(wanted), wanted->key, type, &self->out->error);
    if (!draft->blob || write_product(self))
        return;
    store->discard(draft->blob);
    buffer_free(&draft->note);
    draft->blob = NULL;
}

static void run_phases(computation *self)
{
    order *wanted = self->wanted;
    if (!obtain_mesh(self) || (wanted->recipe && !cut(self)))
        return;
    self->out->times.cut = lap(self);
    if (wanted->recipe || !wanted->upload.count ||
        bundle_save(&wanted->upload, self->shop->store, wanted->mesh_hash, &self->out->error))
        draft_product(self);
}

bool compute_order(const workshop *shop, order *wanted, compute_control *control, outcome *out, product_draft *draft)
{
    /* The same order may have been finished since its sender looked in the cache. */
    blob_lookup found = order_find_product(wanted, shop->store, &out->product, &out->error);
    out->cached = found == BLOB_FOUND;
    if (found != BLOB_ABSENT)
        return true;

    computation self = {.shop = shop, .wanted = wanted, .control = control, .out = out, .call = fr_call_default()};
    self.draft = draft;
    self.lap_start = clock_seconds();
    self.deadline = self.lap_start + shop->limits->job_timeout_seconds;
    self.call.user = &self;
    self.trial_end = self.lap_start + shop->trial_seconds;
    uint64_t own = shop->limits->job_memory_bytes, total = shop->limits->total_job_bytes;
    self.call.memory_budget = own < total ? own : total;
    self.call.reallocate = reallocate;
    self.call.keep_going = keep_going;
    self.call.threads = shop->worker_count;
    self.call.share = share;
    memory_open(shop->memory, &control->account);
    run_phases(&self);
    fr_result_free(self.result);
    shelf_release(shop->shelf, self.mesh);
    /* The job's own share is about to be room again. */
    shelf_shrink(shop->shelf, memory_room(shop->memory) + control->account.held);
    memory_close(shop->memory, &control->account);
    if (!self.gave_way || !out->error.status)
        return true;
    *out = (outcome){0};
    return false;
}

void compute_commit(blob_store *store, product_draft *draft, outcome *out)
{
    if (!draft->blob)
        return;
    store->commit(draft->blob, &draft->note, &out->product, &out->error);
    buffer_free(&draft->note);
    out->times.write = clock_seconds() - draft->began;
}
