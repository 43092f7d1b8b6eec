#include "command.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"
#include "console.h"
#include "parameters.h"

enum {
    DEFAULT_PATIENCE_SECONDS = 300,
    MOST_PATIENCE_SECONDS = 86400,
    MOST_THREADS = 1024
};

typedef struct parser {
    command *out;
    char **rest;
    const char *word; /* The flag as it was typed. */
    char name[64];    /* Without dashes before it, and with underscores within. */
    const char *attached;
    bool is_local;
    failure *error;
} parser;

static bool is_named(const parser *self, const char *name)
{
    return strcmp(self->name, name) == 0;
}

/* A value may start with one dash, as a negative number does. */
static bool take_value(parser *self, const char **value)
{
    if (self->attached)
        *value = self->attached;
    else if (*self->rest && strncmp(*self->rest, "--", 2) != 0 && strcmp(*self->rest, "-o") != 0)
        *value = *self->rest++;
    else
        return fail(self->error, FAULT_USAGE, "%s needs a value.", self->word);
    return true;
}

static bool take_text(parser *self, const char **value)
{
    if (*value)
        return fail(self->error, FAULT_USAGE, "%s is given twice.", self->word);
    return take_value(self, value) &&
           ((*value && **value) || fail(self->error, FAULT_USAGE, "%s needs a value.", self->word));
}

static bool take_number(parser *self, unsigned least, unsigned most, unsigned *value)
{
    const char *text = "";
    if (!take_value(self, &text))
        return false;
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        return fail(self->error, FAULT_USAGE, "--%s takes a whole number from %u to %u.", self->name, least, most);
    *value = (unsigned)number;
    return true;
}

static bool spells_boolean(const char *word)
{
    static const char *const spellings[] = {"true", "false", "1", "0", "yes", "no", "on", "off"};
    for (size_t i = 0; word && i < sizeof spellings / sizeof *spellings; i++)
        if (strcasecmp(word, spellings[i]) == 0)
            return true;
    return false;
}

static bool take_parameter(parser *self)
{
    const cJSON *schema = json_member(parameters_table(), self->name);
    if (!schema) {
        /* The library refuses the name, and suggests the nearest. */
        cJSON *alone = must(cJSON_CreateObject());
        must(cJSON_AddRawToObject(alone, self->name, ""));
        failure cause = {0};
        fr_recipe_free(parameters_to_recipe(alone, &cause));
        cJSON_Delete(alone);
        return fail(self->error, FAULT_USAGE, "%s: %s See fracture --help.", self->word, cause.message);
    }
    const char *value = "true";
    bool is_bare = strcmp(json_text(schema, "type"), "boolean") == 0 && !self->attached && !spells_boolean(*self->rest);
    if (!is_bare && !take_value(self, &value))
        return false;
    must(cJSON_AddRawToObject(self->out->parameters, self->name, value));
    return true;
}

static bool take_switch(parser *self)
{
    if (is_named(self, "help") || is_named(self, "h"))
        self->out->action = VERB_HELP;
    else if (is_named(self, "version"))
        self->out->action = VERB_VERSION;
    else if (is_named(self, "quiet") || is_named(self, "q"))
        console_silence();
    else if (is_named(self, "local"))
        self->is_local = true;
    else if (is_named(self, "no_cache"))
        self->out->settings.ignores_cache = true;
    else
        return false;
    return true;
}

static bool take_flag(parser *self)
{
    command *out = self->out;
    if (take_switch(self))
        return !self->attached || fail(self->error, FAULT_USAGE, "%s takes no value.", self->word);
    if (is_named(self, "output") || is_named(self, "o"))
        return take_text(self, &out->output);
    if (is_named(self, "recipe"))
        return take_text(self, &out->recipe);
    if (is_named(self, "server"))
        return take_text(self, &out->settings.server);
    if (is_named(self, "token_file"))
        return take_text(self, &out->token_file);
    if (is_named(self, "jobs") || is_named(self, "j"))
        return take_number(self, 1, MOST_THREADS, &out->jobs);
    if (is_named(self, "threads"))
        return take_number(self, 1, MOST_THREADS, &out->settings.threads);
    if (is_named(self, "patience"))
        return take_number(self, 0, MOST_PATIENCE_SECONDS, &out->settings.patience_seconds);
    if (!is_named(self, "file"))
        return take_parameter(self);
    const char *path = NULL;
    return take_text(self, &path) && cJSON_AddItemToArray(out->files, must(cJSON_CreateString(path)));
}

static void split_flag(parser *self)
{
    bool is_long = self->word[1] == '-';
    const char *name = self->word + 1 + is_long;
    size_t size = !is_long && strchr("oj", *name) ? 1 : strcspn(name, "=");
    snprintf(self->name, sizeof self->name, "%.*s", (int)size, name);
    for (char *dash = self->name; (dash = strchr(dash, '-'));)
        *dash = '_';
    self->attached = name[size] ? name + size + (name[size] == '=') : NULL;
}

static bool take_operand(parser *self, bool may_be_verb)
{
    command *out = self->out;
    may_be_verb = may_be_verb && !out->subject && out->action == VERB_FRACTURE;
    if (may_be_verb && strcmp(self->word, "inspect") == 0)
        out->action = VERB_INSPECT;
    else if (may_be_verb && strcmp(self->word, "build") == 0)
        out->action = VERB_BUILD;
    else if (may_be_verb && strcmp(self->word, "help") == 0)
        out->action = VERB_HELP;
    else if (!out->subject)
        out->subject = self->word;
    else
        return fail(self->error, FAULT_USAGE, "Both %s and %s are named. Give one file, and side files with --file.",
                    out->subject, self->word);
    return true;
}

static bool check_verb(const command *self, failure *error)
{
    if (self->action == VERB_FRACTURE && !self->subject && !self->output)
        return fail(error, FAULT_USAGE, "Usage: fracture MESH -o OUT, inspect MESH or build MANIFEST. See --help.");
    if (self->action == VERB_FRACTURE)
        return self->output || fail(error, FAULT_USAGE, "Name the output with -o. See fracture --help.");
    bool builds = self->action == VERB_BUILD;
    if (!self->subject)
        return fail(error, FAULT_USAGE, "Usage: fracture %s", builds ? "build MANIFEST" : "inspect MESH");
    if (self->output)
        return fail(error, FAULT_USAGE, "fracture %s takes no -o.", builds ? "build" : "inspect");
    return !builds || !self->files->child ||
           fail(error, FAULT_USAGE, "In a build, side files go in an asset's \"files\", not in --file.");
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* A file may be the daemon's own: the first line that is no comment counts. */
static bool find_token(command *self, failure *error)
{
    bytes file = {0};
    if (self->token_file && !bytes_read_file(self->token_file, &file, error))
        return false;
    const char *text = self->token_file ? file.data : variable("FRACTURE_TOKEN");
    if (!text)
        return true;
    while (text += strspn(text, " \t\r\n"), self->token_file && *text == '#')
        text += strcspn(text, "\n");
    self->settings.token = self->token = must(strndup(text, strcspn(text, " \t\r\n")));
    bytes_free(&file);
    return *self->token ||
           fail(error, FAULT_USAGE, "%s holds no token.", self->token_file ? self->token_file : "FRACTURE_TOKEN");
}

static unsigned count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

bool command_parse(char **words, command *out, failure *error)
{
    *out = (command){.files = must(cJSON_CreateArray()), .parameters = must(cJSON_CreateObject())};
    out->settings = (task_settings){.patience_seconds = DEFAULT_PATIENCE_SECONDS, .threads = count_cores()};
    parser self = {.out = out, .rest = words, .error = error};
    for (bool reads_flags = true; *self.rest;) {
        self.word = *self.rest++;
        if (!reads_flags || self.word[0] != '-' || !self.word[1]) {
            if (!take_operand(&self, reads_flags))
                return false;
        } else if (strcmp(self.word, "--") == 0) {
            reads_flags = false;
        } else {
            split_flag(&self);
            if (!take_flag(&self))
                return false;
        }
        if (out->action == VERB_HELP || out->action == VERB_VERSION)
            return true;
    }
    if (self.is_local && out->settings.server)
        return fail(error, FAULT_USAGE, "Both --local and --server are given. Keep one of them.");
    if (!self.is_local && !out->settings.server)
        out->settings.server = variable("FRACTURE_SERVER");
    return check_verb(out, error) && (!out->settings.server || find_token(out, error));
}

cJSON *command_parameters(const command *self, const cJSON *defaults, const cJSON *own, const char *folder,
                          failure *error)
{
    cJSON *parameters = must(cJSON_CreateObject());
    if (self->recipe && !parameters_overlay_file(parameters, self->recipe, error)) {
        cJSON_Delete(parameters);
        return NULL;
    }
    parameters_overlay(parameters, defaults, folder);
    parameters_overlay(parameters, own, folder);
    parameters_overlay(parameters, self->parameters, ".");
    return parameters;
}

void command_free(command *self)
{
    cJSON_Delete(self->files);
    cJSON_Delete(self->parameters);
    free(self->token);
}
