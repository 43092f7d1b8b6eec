#include "http/submission.h"

#include <string.h>

#include "base/hash.h"
#include "http/header_lists.h"

typedef struct submission {
    request *req;
    job_spec *out;
    problem *error;
    bool has_mesh;
} submission;

static bool refuse(submission *self, const char *code, const char *parameter, const char *detail)
{
    problem_set(self->error, 400, code, "%s", detail);
    return problem_blame(self->error, parameter);
}

/* `content` is a file, mesh arrays or the hash of a stored mesh. */
static bool take_mesh(submission *self, buffer *content)
{
    if (self->has_mesh)
        return refuse(self, "duplicate_parameter", "mesh", "The mesh is given twice. Send side files as `file` parts.");
    self->has_mesh = true;
    if (self->out->recipe && hash_parse(content->bytes, content->size, self->out->mesh_hash))
        return true;
    return bundle_add(&self->out->upload, "", content, self->error);
}

/* For a `mesh` in a query or in JSON, where a file cannot stand. */
static bool take_mesh_text(submission *self, span text)
{
    char hash[FR_HASH_SIZE];
    if (!hash_parse(text.text, text.size, hash) && (!text.size || text.text[0] != '{'))
        return refuse(self, "bad_parameter", "mesh",
                      "Here `mesh` is the SHA-256 that POST /v1/meshes gave, or an object with \"positions\" and "
                      "\"indices\". Send a file as the body or as a form's `mesh` part.");
    buffer copy = {0};
    bool taken =
        buffer_append(&copy, text.text, text.size) ? take_mesh(self, &copy) : problem_out_of_memory(self->error);
    buffer_free(&copy);
    return taken;
}

static bool set_parameter(submission *self, const char *name, const char *value, size_t size)
{
    if (!self->out->recipe)
        return refuse(self, "unknown_parameter", name,
                      "Storing a mesh takes only `mesh` and `file`. Send parameters with the job.");
    fr_error failure;
    return fr_recipe_set(self->out->recipe, name, value ? value : "", size, &failure) == FR_OK ||
           problem_from_library(self->error, &failure);
}

/* ---- Queries ---- */

static enum MHD_Result read_argument(void *user, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                     const char *value, size_t size)
{
    (void)kind;
    submission *self = user;
    bool read = true;
    if (strlen(name) != name_size)
        read = refuse(self, "unknown_parameter", name, "The name of a parameter holds a zero byte.");
    else if (strcmp(name, "mesh") == 0 && self->out->recipe)
        read = take_mesh_text(self, (span){value, size});
    else if (name_size || size)
        read = set_parameter(self, name, value, size);
    return read ? MHD_YES : MHD_NO;
}

static bool read_query(submission *self)
{
    MHD_get_connection_values_n(self->req->connection, MHD_GET_ARGUMENT_KIND, read_argument, self);
    return !self->error->status;
}

/* ---- Forms ---- */

/* A browser sends this for a file input that was left empty. */
static bool is_blank_file(const form_part *part)
{
    return part->file_name && !*part->file_name && !part->content.size;
}

static bool take_side_file(submission *self, form_part *part)
{
    if (!part->file_name || !*part->file_name)
        return refuse(self, "bad_parameter", "file", "A `file` part needs the file name that the mesh knows it by.");
    const fr_recipe *recipe = self->out->recipe;
    bool is_for_box =
        !self->has_mesh && recipe && fr_recipe_has(recipe, "box") && fr_recipe_side_files_list(recipe, NULL, NULL);
    if (!self->out->upload.count && !is_for_box)
        return refuse(
            self, "bad_parameter", "file",
            "Side files need the mesh itself, in a `mesh` part beside them, or `box` and a parameter that names one.");
    if (!self->out->upload.count && !bundle_add(&self->out->upload, "", &(buffer){0}, self->error))
        return false;
    return bundle_add(&self->out->upload, part->file_name, &part->content, self->error);
}

static bool read_form(submission *self)
{
    const multipart *form = &self->req->form;
    for (size_t i = 0; i < form->part_count; i++) {
        form_part *part = &form->parts[i];
        if (is_blank_file(part) || strcmp(part->name, "file") == 0)
            continue;
        if (strcmp(part->name, "mesh") == 0 ? !take_mesh(self, &part->content)
                                            : !set_parameter(self, part->name, part->content.bytes, part->content.size))
            return false;
    }
    /* A second pass, since the mesh leads the bundle wherever it stands in the form. */
    for (size_t i = 0; i < form->part_count; i++) {
        form_part *part = &form->parts[i];
        if (!is_blank_file(part) && strcmp(part->name, "file") == 0 && !take_side_file(self, part))
            return false;
    }
    return true;
}

/* ---- Raw files and JSON ---- */

static bool starts_with_brace(void *user, const void *text, size_t size)
{
    (void)user;
    span rest = span_trim((span){text, size});
    return rest.size && rest.text[0] == '{';
}

static bool opens_object(const buffer *body)
{
    return fr_text_convert(body->bytes, body->size, NULL, &(fr_sink){starts_with_brace, NULL}, NULL) == FR_OK;
}

static bool is_recipe(const request *req)
{
    if (fr_content_detect(req->body.bytes, req->body.size) == FR_CONTENT_RECIPE)
        return true;
    /* A body declared as JSON is read as a recipe, since "not a JSON object" is a clearer error than "no known mesh
     * format". */
    return header_has_media_type(request_header(req, "Content-Type"), "application/json") && !opens_object(&req->body);
}

static bool read_json(submission *self, const buffer *body)
{
    fr_file mesh = {0};
    fr_error failure;
    if (fr_recipe_set_json(self->out->recipe, body->bytes, body->size, &mesh, &failure) != FR_OK)
        return problem_from_library(self->error, &failure);
    span text = {mesh.bytes, mesh.size};
    if (text.size >= 2 && text.text[0] == '"')
        text = (span){text.text + 1, text.size - 2};
    return !mesh.size || take_mesh_text(self, text);
}

static bool read_body(submission *self)
{
    buffer *body = &self->req->body;
    if (self->req->is_form)
        return read_form(self);
    if (!body->size)
        return true;
    return self->out->recipe && is_recipe(self->req) ? read_json(self, body) : take_mesh(self, body);
}

/* ---- Headers ---- */

/* The format that Accept likes best, of those whose bit is not set in `passed`; or -1 if it takes none of them. */
static int best_format(const request *req, submission_purpose purpose, unsigned passed)
{
    int best = -1;
    media_weight most = {0};
    for (fr_format format = 0; fr_format_name(format); format++) {
        media_weight weight = request_accepted_type(req, fr_format_media_type(format));
        /* On job creation, a range that covers JSON describes the reply about the job, not the format of its result. */
        bool means_job = purpose == SUBMIT_FOR_JOB &&
                         (format == FR_FORMAT_JSON || (format == FR_FORMAT_ZIP && weight.precedence < COVERED_BY_NAME));
        if (means_job || passed >> format & 1 || weight.quality == 0)
            continue;
        if (weight.quality > most.quality || (weight.quality == most.quality && weight.precedence > most.precedence)) {
            best = (int)format;
            most = weight;
        }
    }
    return best;
}

static bool set_format(submission *self, int format)
{
    const char *name = fr_format_name((fr_format)format);
    return set_parameter(self, "format", name, strlen(name));
}

static bool finish_recipe(submission *self)
{
    fr_error failure;
    return fr_recipe_finish(self->out->recipe, &failure) == FR_OK || problem_from_library(self->error, &failure);
}

/* Replaces the submission's recipe by a finished copy of `model` in this format. */
static bool try_format(submission *self, const fr_recipe *model, int format)
{
    fr_recipe_free(self->out->recipe);
    self->out->recipe = NULL;
    *self->error = (problem){0};
    if (!job_spec_start_recipe(self->out, self->req->app->limits->job_memory_bytes, self->error))
        return false;
    size_t size;
    const char *json = fr_recipe_canonical(model, &size);
    fr_error failure;
    if (fr_recipe_set_json(self->out->recipe, json, size, NULL, &failure) != FR_OK)
        return problem_from_library(self->error, &failure);
    return set_format(self, format) && finish_recipe(self);
}

/* Takes the best of the accepted formats that can hold the job. The default, glTF, holds every job. */
static bool choose_format(submission *self, submission_purpose purpose)
{
    int format = best_format(self->req, purpose, 0);
    if (format < 0 || format == FR_FORMAT_GLTF || fr_recipe_has(self->out->recipe, "format"))
        return true;
    if (best_format(self->req, purpose, 1u << format) < 0)
        return set_format(self, format);
    /* A parameter cannot be set twice, so each format is tried on a copy. */
    if (!finish_recipe(self))
        return false;
    fr_recipe *model = self->out->recipe;
    self->out->recipe = NULL;
    for (unsigned passed = 0; format >= 0; format = best_format(self->req, purpose, passed)) {
        if (try_format(self, model, format) || strcmp(self->error->code, "conflicting_parameter") != 0)
            break;
        passed |= 1u << format;
    }
    fr_recipe_free(model);
    return !self->error->status;
}

static bool check_source(submission *self)
{
    bool has_box = self->out->recipe && fr_recipe_has(self->out->recipe, "box");
    if (self->has_mesh && has_box)
        return refuse(self, "conflicting_parameters", "box", "Both a mesh and `box` are given. Send one of them.");
    if (self->has_mesh || has_box)
        return true;
    return refuse(self, "missing_mesh", "mesh",
                  self->out->recipe ? "There is nothing to break. Send a mesh as the body or in `mesh`, or give "
                                      "box=w,h,d."
                                    : "There is nothing to store. Send a mesh as the body or as a form's `mesh` part.");
}

bool submission_read(request *req, submission_purpose purpose, job_spec *out, problem *error)
{
    *error = (problem){0};
    submission self = {.req = req, .out = out, .error = error};
    bool breaks = purpose != SUBMIT_FOR_STORAGE;
    span unused;
    out->fresh = request_list_find(req, "Cache-Control", "no-cache", &unused);
    bool read = (!breaks || job_spec_start_recipe(out, req->app->limits->job_memory_bytes, error)) &&
                read_query(&self) && read_body(&self) && check_source(&self) &&
                (!breaks || choose_format(&self, purpose));
    if (read && out->upload.count == 1)
        upload_hash_finish(req->early_hash, out->upload.files, out->mesh_hash);
    request_drop_body(req);
    return read && job_spec_finish(out, error);
}
