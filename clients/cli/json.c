#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bytes.h"

cJSON *json_read_object(const char *path, failure *error)
{
    bytes file, text = {0};
    if (!bytes_read_file(path, &file, error))
        return NULL;
    fr_sink sink = bytes_sink(&text);
    fr_error cause;
    cJSON *json = NULL;
    if (fr_text_convert(file.data, file.size, NULL, &sink, &cause) != FR_OK)
        fail(error, FAULT_USAGE, "%s: %s", path, cause.message);
    else if (fr_json_verify(text.data, text.size, "not valid JSON", NULL, &cause) != FR_OK)
        fail(error, FAULT_USAGE, "%s is %s", path, cause.message);
    else
        json = must(cJSON_Parse(text.data));
    if (json && !cJSON_IsObject(json)) {
        fail(error, FAULT_USAGE, "%s must hold a JSON object.", path);
        cJSON_Delete(json);
        json = NULL;
    }
    bytes_free(&file);
    bytes_free(&text);
    return json;
}

const cJSON *json_member(const cJSON *object, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

const char *json_text(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(json_member(object, name));
    return text ? text : "";
}

double json_number(const cJSON *object, const char *name)
{
    const cJSON *member = json_member(object, name);
    return cJSON_IsNumber(member) ? member->valuedouble : 0;
}

/* cJSON's limit on nesting bounds the recursion. */
static void spell_numbers(cJSON *value)
{
    for (cJSON *child = value->child; child; child = child->next)
        spell_numbers(child);
    if (!cJSON_IsNumber(value))
        return;
    char text[32];
    snprintf(text, sizeof text, "%.15g", value->valuedouble);
    if (strtod(text, NULL) != value->valuedouble || strchr(text, 'e'))
        snprintf(text, sizeof text, "%.17g", value->valuedouble);
    value->type = cJSON_Raw;
    value->valuestring = must(strdup(text));
}

char *json_print_exactly(const cJSON *value)
{
    cJSON *copy = must(cJSON_Duplicate(value, true));
    spell_numbers(copy);
    char *text = must(cJSON_PrintUnformatted(copy));
    cJSON_Delete(copy);
    return text;
}
