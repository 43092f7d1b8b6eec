#include "source.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"
#include "console.h"

typedef struct gathering {
    source *out;
    const char *mesh;
    size_t named_end;   /* The files before this index were named by the user. */
    char *root;         /* The mesh's folder, resolved. */
    char *media;        /* The folder in which FBX exporters put textures. */
    const char *folder; /* That of the file being scanned. */
    cJSON *seen;        /* Each path that was taken, refused or ambiguous, as a member's name. */
    failure *error;
} gathering;

static bool add_file(source *self, const char *path, const char *name, failure *error)
{
    bytes content;
    if (!bytes_read_file(path, &content, error))
        return false;
    self->files = must(reallocarray(self->files, self->count + 1, sizeof *self->files));
    self->files[self->count++] = (fr_file){must(strdup(name)), content.data, content.size};
    return true;
}

/* Whether one of the side files before `end` matches the name at least so well. */
static bool has_name(const source *self, const char *name, size_t end, fr_name_match least)
{
    for (size_t i = 1; i < end; i++)
        if (fr_file_names_match(name, self->files[i].name) >= least)
            return true;
    return false;
}

/* ---- Finding a file ---- */

static char *to_path(const char *reference, bool decodes)
{
    char *path = must(strdup(reference)), *to = path;
    for (const char *at = reference; *at; at++, to++) {
        *to = *at;
        if (decodes && *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *to = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        }
        if (*to == '\\')
            *to = '/';
    }
    *to = '\0';
    return path;
}

static bool is_first_sight(gathering *self, const char *path)
{
    if (json_member(self->seen, path))
        return false;
    must(cJSON_AddTrueToObject(self->seen, path));
    return true;
}

static void warn_of_rivals(gathering *self, const char *folder, const char *name, const char *one, const char *other)
{
    char *wanted = path_join(folder, name);
    if (is_first_sight(self, wanted))
        console_warn(self->mesh,
                     "%s is ambiguous: %s and %s both match it only loosely, so neither is used. Give the right one "
                     "exactly that name.",
                     wanted, one, other);
    free(wanted);
}

/* The entry whose name matches best, by the library's rule. NULL if there is none, or two match equally well. */
static char *find_entry(gathering *self, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    const char *found = NULL, *rival = NULL;
    fr_name_match best = FR_NAME_DIFFERENT;
    for (int i = 0; i < count; i++) {
        fr_name_match match = fr_file_names_match(name, entries[i]->d_name);
        if (match > best) {
            best = match;
            found = entries[i]->d_name;
            rival = NULL;
        } else if (match == best && found) {
            rival = entries[i]->d_name;
        }
    }
    if (rival)
        warn_of_rivals(self, folder, name, found, rival);
    path = found && !rival ? path_join(folder, found) : NULL;
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free((void *)entries);
    return path;
}

static char *find_path(gathering *self, const char *folder, const char *path)
{
    char *found = must(strdup(*path == '/' ? "/" : folder)), *parts = must(strdup(path)), *rest = parts;
    for (const char *part; found && (part = strsep(&rest, "/"));) {
        if (!*part)
            continue;
        char *next = find_entry(self, found, part);
        free(found);
        found = next;
    }
    free(parts);
    return found;
}

static bool may_take(const gathering *self, const char *resolved)
{
    size_t size = strcmp(self->root, "/") == 0 ? 0 : strlen(self->root);
    struct stat status;
    return strncmp(resolved, self->root, size) == 0 && resolved[size] == '/' && !strstr(resolved + size, "/.") &&
           stat(resolved, &status) == 0 && S_ISREG(status.st_mode);
}

/* ---- Taking it ---- */

static void take_reference(void *user, const char *reference, fr_file_role role);

/* Damage to the file is left for whoever reads the model to report. */
static void scan(gathering *self, size_t index, fr_file_role role)
{
    fr_file file = self->out->files[index]; /* The list moves as it grows. */
    fr_error cause;
    if (fr_side_files_list(&file, role, NULL, take_reference, self, &cause) == FR_ERR_MEMORY)
        library_succeeded(FR_ERR_MEMORY, &cause, self->error);
}

static void scan_library(gathering *self, size_t index, const char *path)
{
    const char *outer = self->folder;
    char *folder = path_folder(path);
    self->folder = folder;
    scan(self, index, FR_FILE_MATERIALS);
    self->folder = outer;
    free(folder);
}

static void take_file(gathering *self, const char *resolved, const char *name, bool is_library)
{
    source *out = self->out;
    if (has_name(out, name, out->count, FR_NAME_EXACT))
        console_warn(self->mesh, "Two side files are named %s, and the first stands for both. Rename %s.", name,
                     resolved);
    else if (add_file(out, resolved, name, self->error) && is_library)
        scan_library(self, out->count - 1, resolved);
}

/* Keeps in `refused` the first file that is there but may not be taken. */
static bool try_path(gathering *self, const char *folder, const char *path, bool is_library, char **refused)
{
    char *found = find_path(self, folder, path);
    if (!found)
        return false;
    char *resolved = path_resolve(found), *sight = text_format("%s/%s", resolved, path_base(found));
    bool allowed = may_take(self, resolved);
    if (allowed && is_first_sight(self, sight))
        take_file(self, resolved, path_base(found), is_library);
    if (!allowed && !*refused)
        *refused = must(strdup(resolved));
    free(sight);
    free(resolved);
    free(found);
    return allowed;
}

/* Exporters often write a path of their own machine, so the bare name is tried in the usual places too. */
static bool search(gathering *self, const char *path, bool is_library, char **refused)
{
    if (has_name(self->out, path, self->named_end, FR_NAME_LOOSE) ||
        try_path(self, self->folder, path, is_library, refused) ||
        try_path(self, self->root, path, is_library, refused))
        return true;
    const char *places[] = {".", "textures", self->media};
    bool found = false;
    for (size_t i = 0; i < sizeof places / sizeof *places && !found && *path_base(path); i++) {
        char *guess = path_join(places[i], path_base(path));
        found = try_path(self, self->root, guess, is_library, refused);
        free(guess);
    }
    return found;
}

static void take_reference(void *user, const char *reference, fr_file_role role)
{
    gathering *self = user;
    bool found = self->error->kind || interrupted();
    char *refused = NULL;
    for (int decodes = 0; decodes <= (strchr(reference, '%') != NULL) && !found; decodes++) {
        char *path = to_path(reference, decodes);
        found = search(self, path, role == FR_FILE_MATERIALS, &refused);
        free(path);
    }
    if (!found && refused && is_first_sight(self, refused))
        console_warn(self->mesh,
                     "%s is left out: it is hidden, outside the mesh's folder or no regular file. "
                     "To use it, name it with --file.",
                     refused);
    free(refused);
}

/* Takes what the file at `first` refers to. */
static bool gather(const char *mesh, size_t first, const cJSON *named, source *out, failure *error)
{
    char *folder = path_folder(mesh);
    const char *base = path_base(mesh), *dot = strrchr(base, '.');
    gathering self = {.out = out, .mesh = mesh, .named_end = out->count, .root = path_resolve(folder), .error = error};
    self.media = text_format("%.*s.fbm", (int)(dot ? (size_t)(dot - base) : strlen(base)), base);
    self.folder = self.root;
    self.seen = must(cJSON_CreateObject());
    scan(&self, first, FR_FILE_MESH);
    size_t index = 1;
    for (const cJSON *path = named ? named->child : NULL; path; path = path->next, index++) {
        const char *ending = strrchr(path->valuestring, '.');
        if (ending && strcasecmp(ending, ".mtl") == 0)
            scan_library(&self, index, path->valuestring);
    }
    cJSON_Delete(self.seen);
    free(self.media);
    free(self.root);
    free(folder);
    return interrupted() ? fail_interrupted(error) : !error->kind;
}

/* A parameter's file is one that the user named, or else lies at its path or beside the mesh. */
static void take_parameter(void *user, const char *path, fr_file_role role)
{
    gathering *self = user;
    source *out = self->out;
    if (self->error->kind || has_name(out, path, self->named_end, FR_NAME_LOOSE))
        return;
    char *spelled = to_path(path, false), *found = find_path(self, ".", spelled);
    if (!found)
        found = find_path(self, self->root, path_base(spelled));
    const char *own = found ? found : spelled;
    size_t index = out->count;
    if (is_first_sight(self, own) && add_file(out, own, path_base(own), self->error) && role == FR_FILE_MESH)
        gather(own, index, NULL, out, self->error);
    free(found);
    free(spelled);
}

static bool take_parameters(const char *mesh, const fr_recipe *recipe, source *out, failure *error)
{
    gathering self = {.out = out,
                      .mesh = mesh ? mesh : "box",
                      .named_end = out->count,
                      .root = path_folder(mesh ? mesh : "."),
                      .error = error};
    self.seen = must(cJSON_CreateObject());
    fr_recipe_side_files_list(recipe, take_parameter, &self);
    cJSON_Delete(self.seen);
    free(self.root);
    return !error->kind;
}

bool source_read(const char *mesh, const cJSON *named, const fr_recipe *recipe, source *out, failure *error)
{
    *out = (source){0};
    if (!mesh)
        *out = (source){.files = must(calloc(1, sizeof *out->files)), .count = 1};
    else if (!add_file(out, mesh, "", error))
        return false;
    for (const cJSON *path = named ? named->child : NULL; path; path = path->next)
        if (!add_file(out, path->valuestring, path_base(path->valuestring), error))
            return false;
    fr_error cause;
    return (!recipe || take_parameters(mesh, recipe, out, error)) && (!mesh || gather(mesh, 0, named, out, error)) &&
           library_succeeded(fr_files_hash(out->files, out->count, out->hash, &cause), &cause, error);
}

void source_free(source *self)
{
    for (size_t i = 0; i < self->count; i++) {
        free((void *)self->files[i].name);
        free((void *)self->files[i].bytes);
    }
    free(self->files);
    *self = (source){0};
}
