#include "jobs/compute.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/machine.h"
#include "base/metrics.h"
#include "jobs/averager.h"
#include "jobs/head_start.h"

/* The span of the whole job's progress that one call of the library stands for. */
typedef struct stage {
    double from, to;
} stage;

static const stage READING = {0, 0.05}, REPAIRING = {0.05, 0.1}, CUTTING = {0.1, 0.8}, WRITING = {0.8, 0.99};

typedef struct computation {
    const compute_env *env;
    job_spec *spec;
    compute_control *control;
    outcome *out;
    fr_call call;
    fr_error failure;
    stage current;
    double deadline, trial_end, lap_start;
    atomic_bool gave_way;
    bundle loaded; /* The mesh, unless it came with the job spec. */
    uint64_t written_bytes;
    prepared_mesh *mesh;
    averager *averager;
    head_start head_start;
    fr_result *result;
    pending_product *pending;
    char decoder[PATH_MAX];
} computation;

static bool is_wanted(void *user, double progress)
{
    (void)progress;
    computation *self = user;
    double now = clock_seconds();
    if (self->control->account.evicted || (self->env->time_slice_seconds > 0 && now > self->trial_end))
        self->gave_way = true;
    return !self->control->stop && !self->gave_way && now < self->deadline;
}

static bool keep_going(void *user, double progress)
{
    computation *self = user;
    double overall = self->current.from + (self->current.to - self->current.from) * progress;
    double known = self->control->progress;
    while (overall > known && !atomic_compare_exchange_weak(&self->control->progress, &known, overall)) {
    }
    return is_wanted(self, progress);
}

static bool take_memory(computation *self, size_t bytes)
{
    bool granted = memory_take(self->env->memory, &self->control->account, bytes);
    if (granted)
        mesh_cache_shrink(self->env->mesh_cache, memory_room(self->env->memory));
    else
        self->gave_way = true;
    return granted;
}

static void give_memory(computation *self, size_t bytes)
{
    memory_give(self->env->memory, &self->control->account, bytes);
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
    pool_share(self->env->workers, step, work);
}

static bool write_to_pending(void *user, const void *bytes, size_t size)
{
    computation *self = user;
    uint64_t limit = self->env->limits->max_result_bytes;
    head_start_end(&self->head_start, bytes, size);
    self->written_bytes += size;
    if (self->written_bytes > limit)
        return problem_set(&self->out->error, 422, "result_too_large",
                           "The result is larger than %" PRIu64 " bytes. Ask for less, or raise --max-result.", limit);
    return self->env->store->append(self->pending->blob, bytes, size, &self->out->error);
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
    /* A stop also comes when nobody waits any more, but then nobody sees the problem. */
    if (self->control->stop)
        return problem_shutting_down(error);
    return problem_set(error, 422, "job_timeout",
                       "The job ran for more than %g seconds. Ask for less, or raise --job-timeout.",
                       self->env->limits->job_timeout_seconds);
}

static bool load_mesh(computation *self)
{
    uint64_t bytes = self->spec->stored_bytes;
    if (!take_memory(self, bytes))
        return problem_out_of_memory(&self->out->error);
    return bundle_load(&self->loaded, self->env->store, self->spec->mesh_hash, &self->out->error);
}

static void unload_mesh(computation *self)
{
    if (self->loaded.count)
        give_memory(self, self->spec->stored_bytes);
    bundle_free(&self->loaded);
}

static bool is_box(const job_spec *spec)
{
    return spec->recipe && fr_recipe_has(spec->recipe, "box");
}

static const char *find_decoder(computation *self)
{
    return fr_decoder_find(self->decoder, sizeof self->decoder) ? self->decoder : NULL;
}

static bool read_model(computation *self, fr_call call)
{
    job_spec *spec = self->spec;
    const bundle *files = spec->upload.count ? &spec->upload : &self->loaded;
    self->current = READING;
    if (*spec->mesh_hash && !files->count && !load_mesh(self))
        return false;
    if (is_box(spec))
        return check(self, fr_model_box_with_files(spec->recipe, files->files, files->count, spec->mesh_hash, &call,
                                                   &self->mesh->model, &self->failure));
    call.decoder = find_decoder(self);
    return check(self,
                 fr_model_read(files->files, files->count, spec->mesh_hash, &call, &self->mesh->model, &self->failure));
}

static bool may_show_means(const fr_recipe *recipe)
{
    return recipe && !fr_recipe_has(recipe, "interior_color") && !fr_recipe_has(recipe, "interior_texture") &&
           !fr_recipe_has(recipe, "interior_material");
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
    if (!check(self, fr_model_repair(mesh->model, self->spec->recipe, &call, &mesh->solid, &self->failure)))
        return false;
    call = self->call;
    call.keep_going = is_wanted;
    if (may_show_means(self->spec->recipe) && count_image_bytes(mesh->model))
        self->averager = averager_start(mesh->solid, &call);
    return true;
}

/* The job needs the same memory and the same stored mesh as if it had prepared the mesh itself. */
static bool reuse_mesh(computation *self)
{
    const job_spec *spec = self->spec;
    if (!spec->upload.count && !bundle_require(self->env->store, spec->mesh_hash, &self->out->error))
        return false;
    if (!take_memory(self, self->mesh->bytes))
        return problem_out_of_memory(&self->out->error);
    self->out->times.read = lap(self);
    return true;
}

static bool obtain_mesh(computation *self)
{
    const job_spec *spec = self->spec;
    if (spec->fresh || is_box(spec))
        return make_mesh(self);
    char key[FR_HASH_SIZE];
    if (!check(self, fr_solid_key(spec->recipe, spec->mesh_hash, key, &self->failure)))
        return false;
    self->mesh = mesh_cache_find(self->env->mesh_cache, key);
    metrics_count_prepared(self->mesh != NULL);
    if (self->mesh)
        return reuse_mesh(self);
    if (!make_mesh(self))
        return false;
    mesh_cache_offer(self->env->mesh_cache, self->mesh, key);
    return true;
}

/* A forecast makes vertices twice, which pays only while no other job needs the processors. */
static bool take_forecast(void *user, fr_forecast *forecast, size_t cell_count)
{
    computation *self = user;
    self->out->times.cut += lap(self);
    bool is_taken = pool_load(self->env->workers) == 1 && head_start_take(&self->head_start, forecast, cell_count);
    self->out->times.write += lap(self);
    return is_taken;
}

static bool cut(computation *self)
{
    self->current = CUTTING;
    if (fr_recipe_side_files_list(self->spec->recipe, NULL, NULL))
        self->call.decoder = find_decoder(self);
    return check(self, fr_solid_fracture_with_forecast(self->mesh->solid, self->spec->recipe, &self->call,
                                                       take_forecast, &self->result, &self->failure));
}

static bool write_product(computation *self)
{
    fr_sink to_pending = {write_to_pending, self};
    fr_sink to_note = buffer_sink(&self->pending->note);
    self->current = WRITING;
    averager_wait(self->averager);
    if (!self->result)
        return check(self, fr_solid_describe(self->mesh->solid, &to_pending, &self->failure));
    return check(self, fr_result_write(self->result, &self->call, &to_pending, &self->failure)) &&
           check(self, fr_result_summarize(self->result, &to_note, &self->failure));
}

/* The store syncs the new file's name while the job goes on. The time that this call takes belongs to the writing. */
static bool begin_product(computation *self)
{
    const job_spec *spec = self->spec;
    blob_store *store = self->env->store;
    const char *type = spec->recipe ? fr_format_media_type(fr_recipe_format(spec->recipe)) : "application/json";
    self->out->times.cut = lap(self);
    self->pending->blob = store->create(store, job_spec_product_kind(spec), spec->key, type, &self->out->error);
    if (self->pending->blob && spec->recipe && fr_recipe_format(spec->recipe) == FR_FORMAT_GLB) {
        self->head_start = (head_start){.store = store,
                                        .blob = self->pending->blob,
                                        .model = self->mesh->model,
                                        .room = self->env->limits->max_result_bytes};
        head_start_begin(&self->head_start);
    }
    self->out->times.write = lap(self);
    return self->pending->blob != NULL;
}

static bool make_product(computation *self)
{
    job_spec *spec = self->spec;
    if (spec->recipe && !cut(self))
        return false;
    self->out->times.cut += lap(self);
    if (!spec->recipe && spec->upload.count &&
        !bundle_save(&spec->upload, self->env->store, spec->mesh_hash, &self->out->error))
        return false;
    self->pending->began = self->lap_start;
    return write_product(self);
}

static void run_phases(computation *self)
{
    if (!obtain_mesh(self) || !begin_product(self) || make_product(self))
        return;
    head_start_end(&self->head_start, NULL, 0);
    self->env->store->discard(self->pending->blob);
    buffer_free(&self->pending->note);
    self->pending->blob = NULL;
}

bool compute_run(const compute_env *env, job_spec *spec, compute_control *control, outcome *out,
                 pending_product *pending)
{
    /* The same job spec may have been finished since its sender looked in the cache. */
    blob_lookup found = job_spec_find_product(spec, env->store, &out->product, &out->error);
    out->cached = found == BLOB_FOUND;
    if (found != BLOB_ABSENT)
        return true;

    computation self = {.env = env, .spec = spec, .control = control, .out = out, .call = fr_call_default()};
    self.pending = pending;
    self.lap_start = clock_seconds();
    self.deadline = self.lap_start + env->limits->job_timeout_seconds;
    self.call.user = &self;
    self.trial_end = self.lap_start + env->time_slice_seconds;
    uint64_t own = env->limits->job_memory_bytes, total = env->limits->total_job_bytes;
    self.call.memory_budget = own < total ? own : total;
    self.call.reallocate = reallocate;
    self.call.keep_going = keep_going;
    self.call.threads = env->worker_count;
    self.call.share = share;
    memory_open(env->memory, &control->account);
    run_phases(&self);
    averager_free(self.averager);
    fr_result_free(self.result);
    mesh_cache_release(env->mesh_cache, self.mesh);
    /* The job's own memory is about to be freed, so it counts as room. */
    mesh_cache_shrink(env->mesh_cache, memory_room(env->memory) + control->account.held);
    memory_close(env->memory, &control->account);
    if (!self.gave_way || !out->error.status)
        return true;
    *out = (outcome){0};
    return false;
}

void compute_commit(blob_store *store, pending_product *pending, outcome *out)
{
    if (!pending->blob)
        return;
    store->commit(pending->blob, &pending->note, &out->product, &out->error);
    buffer_free(&pending->note);
    out->times.write += clock_seconds() - pending->began;
}
