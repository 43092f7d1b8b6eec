/* fracture inspect: what is wrong with a model, and what repair would do. */
#include <string.h>

#include "bytes.h"
#include "command.h"
#include "console.h"
#include "local.h"
#include "parameters.h"

enum {
    MOST_LISTED_PARTS = 50
};

static const struct {
    const char *code, *defect, *cure;
} REPAIRS[] = {
    {"collapsed_faces_dropped", "Triangles with two corners in one place", "drops them"},
    {"cracks_welded", "Vertices along hairline cracks", "welds them"},
    {"t_junctions_split", "Vertices that lie on another face's edge (T-junctions)", "splits those edges"},
    {"doubled_faces_dropped", "Triangles that double another", "drops the copies"},
    {"back_faces_dropped", "Triangles on the back of a sheet with no volume", "keeps one side"},
    {"faces_flipped", "Triangles that face the wrong way", "flips them"},
    {"twisted_edges_cut", "Edges where a one-sided surface twists", "cuts them"},
    {"outline_faces_dropped", "Triangles of a toon outline", "drops them"},
    {"holes_filled", "Holes in the surface", "fills them"},
    {"parts_thickened", "Open parts that cannot simply be filled", "thickens them"},
    {"shells_turned", "Shells that are inside out", "turns them"},
    {"overlaps_united", "Parts that overlap or touch", "unites them"},
    {"overlaps_separated", "Parts that overlap or touch", "gives shared space to the smaller"},
};

typedef struct inspection {
    source input;
    fr_recipe *recipe;
    fr_call call;
    fr_model *model;
    fr_solid *solid;
} inspection;

static void print_line(const char *label, const char *text)
{
    fputs(label, stdout);
    console_write_plain(stdout, text);
    putchar('\n');
}

/* Of the object's "bounds". */
static void measure(const cJSON *object, double size[3], double middle[3])
{
    const cJSON *bounds = json_member(object, "bounds");
    for (int k = 0; k < 3; k++) {
        double low = cJSON_GetNumberValue(cJSON_GetArrayItem(json_member(bounds, "min"), k));
        size[k] = cJSON_GetNumberValue(cJSON_GetArrayItem(json_member(bounds, "max"), k)) - low;
        middle[k] = low + size[k] / 2;
    }
}

static void print_part(const cJSON *part)
{
    double size[3], middle[3];
    char size_text[48], middle_text[48];
    measure(part, size, middle);
    (void)snprintf(size_text, sizeof size_text, "%.3g x %.3g x %.3g", size[0], size[1], size[2]);
    (void)snprintf(middle_text, sizeof middle_text, "%.4g,%.4g,%.4g", middle[0], middle[1], middle[2]);
    printf("%4.0f  %-9.3g  %-24s  %-24s  ", json_number(part, "part"), json_number(part, "volume"), size_text,
           middle_text);
    const char *node = cJSON_GetStringValue(json_member(part, "node"));
    const char *material = cJSON_GetStringValue(json_member(part, "material"));
    console_write_plain(stdout, node ? node : "(unnamed)");
    print_line(" / ", material ? material : "(unnamed)");
}

static void print_parts(const cJSON *parts)
{
    printf("Part  %-9s  %-24s  %-24s  Node / material\n", "Volume", "Size", "Middle");
    int count = 0;
    for (const cJSON *part = parts->child; part; part = part->next)
        if (++count <= MOST_LISTED_PARTS)
            print_part(part);
    if (count > MOST_LISTED_PARTS)
        printf("... and %d more. A result's report lists them all.\n", count - MOST_LISTED_PARTS);
    putchar('\n');
}

static void print_facts(const source *input, const cJSON *facts)
{
    double size[3], middle[3];
    measure(facts, size, middle);
    printf("Triangles  %.0f\n", json_number(facts, "triangles"));
    printf("Size       %g x %g x %g\n", size[0], size[1], size[2]);
    printf("Volume     %g\n", json_number(facts, "volume"));
    printf("Closed     %s\n", cJSON_IsTrue(json_member(facts, "closed")) ? "yes" : "no");
    for (const cJSON *material = json_member(facts, "materials")->child; material; material = material->next)
        print_line("Material   ", *material->valuestring ? material->valuestring : "(unnamed)");
    for (size_t i = 1; i < input->count; i++)
        print_line("Side file  ", input->files[i].name);
    printf("SHA-256    %s\n\n", input->hash);
}

static void print_repair(const cJSON *repair)
{
    const char *code = json_text(repair, "code");
    double count = json_number(repair, "count");
    for (size_t i = 0; i < sizeof REPAIRS / sizeof *REPAIRS; i++) {
        if (strcmp(REPAIRS[i].code, code) == 0) {
            printf("%s: %.0f. Repair %s (%s).\n", REPAIRS[i].defect, count, REPAIRS[i].cure, code);
            return;
        }
    }
    printf("Repair makes %.0f changes of the kind %s.\n", count, code);
}

/* Frees the parameters, which must be sound. */
static fr_recipe *make_recipe(cJSON *parameters)
{
    failure unused;
    fr_recipe *recipe = must(parameters_to_recipe(parameters, &unused));
    cJSON_Delete(parameters);
    return recipe;
}

/* Only a refusal says where a defect lies. */
static void print_first_defect(const inspection *self)
{
    cJSON *given = must(cJSON_Parse(fr_recipe_canonical(self->recipe, NULL)));
    cJSON *parameters = must(cJSON_Parse("{\"repair\": \"none\"}"));
    if (json_member(given, "helpers"))
        must(cJSON_AddStringToObject(parameters, "helpers", json_text(given, "helpers")));
    cJSON_Delete(given);
    fr_recipe *strict = make_recipe(parameters);
    fr_solid *solid;
    fr_error cause;
    if (fr_model_repair(self->model, strict, &self->call, &solid, &cause) == FR_ERR_MESH)
        print_line("\nWith --repair none it is refused: ", cause.message);
    fr_solid_free(solid);
    fr_recipe_free(strict);
}

static bool shapes_solid(const char *name)
{
    return cJSON_IsTrue(json_member(json_member(parameters_table(), name), "x-shapes-solid"));
}

/* Puts in place of the preset only those of its values that repair reads. */
static void drop_preset(cJSON *parameters, const char *name)
{
    bytes text = {0};
    fr_sink sink = bytes_sink(&text);
    cJSON *listing = must(fr_presets_describe(&sink, NULL) == FR_OK ? cJSON_Parse(text.data) : NULL);
    const cJSON *preset = json_member(listing, "presets")->child;
    while (preset && strcmp(json_text(preset, "name"), name) != 0)
        preset = preset->next;
    for (const cJSON *each = preset ? json_member(preset, "values")->child : NULL; each; each = each->next) {
        const char *parameter = json_text(each, "parameter");
        if (shapes_solid(parameter) && !json_member(parameters, parameter))
            cJSON_AddItemToObject(parameters, parameter, must(cJSON_Duplicate(json_member(each, "value"), true)));
    }
    must(cJSON_AddStringToObject(parameters, "preset", "none"));
    cJSON_Delete(listing);
    bytes_free(&text);
}

/* A job's parameters, or a rule's, that give the same solid and only one cell. */
static cJSON *one_cell(const cJSON *given)
{
    cJSON *parameters = must(cJSON_CreateObject());
    for (const cJSON *each = given->child; each; each = each->next) {
        if (strcmp(each->string, "parts") == 0) {
            cJSON *rules = must(cJSON_AddArrayToObject(parameters, "parts"));
            for (const cJSON *rule = each->child; rule; rule = rule->next)
                cJSON_AddItemToArray(rules, one_cell(rule));
        } else if (shapes_solid(each->string) || !json_member(parameters_table(), each->string)) {
            cJSON_AddItemToObject(parameters, each->string, must(cJSON_Duplicate(each, true)));
        }
    }
    if (json_member(given, "preset"))
        drop_preset(parameters, json_text(given, "preset"));
    if (!json_member(given, "whole"))
        must(cJSON_AddNumberToObject(parameters, "count", 1));
    return parameters;
}

/* Warnings come with a result, so this makes the cheapest one, which also shows that the solid can be cut. */
static cJSON *try_cutting(const inspection *self, failure *error)
{
    cJSON *given = must(cJSON_Parse(fr_recipe_canonical(self->recipe, NULL))), *parameters = one_cell(given);
    cJSON_Delete(given);
    must(cJSON_AddStringToObject(parameters, "format", "glb"));
    fr_recipe *whole = make_recipe(parameters);
    fr_result *result;
    fr_error cause;
    bool cut = library_succeeded(fr_solid_fracture(self->solid, whole, &self->call, &result, &cause), &cause, error);
    cJSON *report = cut ? local_summarize(result, error) : NULL;
    fr_result_free(result);
    fr_recipe_free(whole);
    return report;
}

static bool print_findings(const inspection *self, const cJSON *facts, failure *error)
{
    print_facts(&self->input, facts);
    print_parts(json_member(facts, "parts"));
    const cJSON *first_repair = json_member(facts, "repairs")->child;
    for (const cJSON *repair = first_repair; repair; repair = repair->next)
        print_repair(repair);
    if (first_repair)
        print_first_defect(self);
    else
        puts("The mesh is a closed solid and needs no repair.");
    cJSON *report = try_cutting(self, error);
    if (!report)
        return false;
    for (const cJSON *warning = json_member(report, "warnings")->child; warning; warning = warning->next)
        print_line("Warning: ", json_text(warning, "detail"));
    cJSON_Delete(report);
    return true;
}

static bool describe(inspection *self, failure *error)
{
    bytes text = {0};
    fr_sink sink = bytes_sink(&text);
    fr_error cause;
    bool described = library_succeeded(fr_model_repair(self->model, self->recipe, &self->call, &self->solid, &cause),
                                       &cause, error) &&
                     library_succeeded(fr_solid_describe(self->solid, &sink, &cause), &cause, error);
    cJSON *facts = described ? must(cJSON_Parse(text.data)) : NULL;
    described = described && print_findings(self, facts, error);
    cJSON_Delete(facts);
    bytes_free(&text);
    return described;
}

bool inspect_run(const command *asked, failure *error)
{
    cJSON *parameters = command_parameters(asked, NULL, NULL, ".", error);
    inspection self = {.call = local_call(asked->settings.threads)};
    self.recipe = parameters ? parameters_to_recipe(parameters, error) : NULL;
    bool done = self.recipe && source_read(asked->subject, asked->files, NULL, &self.input, error) &&
                local_read(&self.input, self.call, &self.model, error) && describe(&self, error);
    fr_solid_free(self.solid);
    fr_model_free(self.model);
    fr_recipe_free(self.recipe);
    source_free(&self.input);
    cJSON_Delete(parameters);
    return done;
}
