/* Points in rows, as spreadsheets and scripts save them. The header, or else the first row, shows the separator. */
#include <string.h>

#include "read/points/list.h"

enum {
    MOST_TITLE_LINES = 100
};

/* In the order in which they are tried. A space stands for any run of blanks. */
static const char separators[] = {';', '\t', '|', ',', ' '};

/* What may come before an axis in a heading. The second list counts only in a row without a full set from the first. */
static const char *const stem_lists[][10] = {
    {"", "p", "pos", "position", "point", "site", "location", "center", "coord", NULL},
    {"t", "translate", "translation", "loc", "centre", "centroid", "coordinate", "world", NULL},
};

typedef struct row_shape {
    size_t field_count;  /* Up to the last that is not empty. */
    size_t number_count; /* Fields that are numbers. */
    size_t amount_count; /* Fields that are numbers, if need be with a unit or brackets. */
    bool opens_with_number, has_separator;
    size_t name_counts[3], columns[3]; /* For each axis: the fields that name it, and the last of those. */
} row_shape;

typedef struct point_table {
    const fr_point_list *list;
    fr_text rest;
    char separator, decimal_mark;
    bool has_header;
    size_t field_count, columns[3];
    fr_text grouped;       /* The first value whose point or comma could be a thousands separator. */
    bool has_sure_decimal; /* Whether there is one whose mark cannot. */
} point_table;

/* Takes a field off a line, without its quotes. The line's start becomes NULL after the last. */
static fr_text take_field(fr_text *line, char separator)
{
    const char *at = line->start;
    while (at < line->end && fr_text_is_blank(*at) && (*at == ' ' || separator != '\t'))
        at++;
    fr_text field = {at, at};
    bool is_quoted = false, has_quotes = at < line->end && *at == '"';
    for (; at < line->end && (is_quoted || (separator == ' ' ? !fr_text_is_blank(*at) : *at != separator)); at++)
        is_quoted ^= has_quotes && *at == '"';
    line->start = at < line->end ? at + 1 : NULL;
    field.end = at;
    field = fr_word_trim(field);
    if (fr_text_size(field) >= 2 && (*field.start == '"' || *field.start == '\'') && field.end[-1] == *field.start)
        field = fr_word_trim((fr_text){field.start + 1, field.end - 1});
    return field;
}

/* Takes the next line with anything but separators. A line end within quotes is part of its field. */
static bool take_row(fr_text *rest, fr_text *row)
{
    while (rest->start < rest->end) {
        *row = fr_line_take(rest);
        bool is_quoted = false, is_filled = false;
        const char *at = row->start;
        for (; at < rest->end && (is_quoted || !fr_text_is_line_end(*at)); at++) {
            if (!is_filled && (*at == '#' || fr_text_starts_with((fr_text){at, rest->end}, "//")))
                return true;
            if (*at == '"' && (is_quoted || at == row->start || strchr(",;\t|\"", at[-1])))
                is_quoted = !is_quoted;
            is_filled |= !strchr(",;\t|\" ", *at);
        }
        rest->start = row->end = at;
        if (is_filled)
            return true;
    }
    return false;
}

/* Drops the sign that opens a comment, if there is one. "#N/A" and its like are a spreadsheet's failed values. */
static bool strip_comment_sign(fr_text *row)
{
    static const char *const failures[] = {"#n/a", "#value!", "#ref!", "#div/0!", "#num!", "#name?", "#null!"};
    fr_text text = {fr_text_skip_space(row->start, row->end), row->end};
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++)
        if (fr_text_starts_with(text, failures[i]))
            return false;
    size_t length = fr_text_starts_with(text, "//") ? 2 : fr_text_starts_with(text, "#");
    if (length)
        row->start = text.start + length;
    return length > 0;
}

/* A comment may introduce its headings, as "# columns: z, y, x" does. */
static void strip_label(fr_text *comment)
{
    static const char *const labels[] = {"columns:", "fields:", "format:"};
    fr_text text = fr_word_trim(*comment);
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        if (fr_text_starts_with(text, labels[i]))
            comment->start = text.start + strlen(labels[i]);
}

/* The axis that a heading such as "X", "x (m)", "pos_x" or "P.x" names, or -1. */
static int axis_of(fr_text name, const char *const *stems)
{
    for (size_t i = 0; stems[i]; i++) {
        if (!fr_text_starts_with(name, stems[i]))
            continue;
        const char *at = name.start + strlen(stems[i]);
        at += *stems[i] && at < name.end && strchr("._ ", *at);
        if (at == name.end || fr_text_lower(*at) < 'x' || fr_text_lower(*at) > 'z')
            continue;
        const char *unit = fr_text_skip_space(at + 1, name.end);
        if (unit == name.end || *unit == '(' || *unit == '[')
            return fr_text_lower(*at) - 'x';
    }
    return -1;
}

static const char *find_digit(const char *at, const char *end)
{
    while (at < end && !fr_is_digit(*at))
        at++;
    return at;
}

/* Whether a field is one number and no name, as "0.5m", "1/2", "(2" and "x=1" are, and "V1" and "2024-05-01" are not.
 */
static bool is_amount(fr_text field)
{
    const char *digit = find_digit(field.start, field.end);
    bool is_named = false;
    for (const char *at = field.start; at < digit; at++)
        is_named = *at != '=' && (is_named || (fr_text_lower(*at) >= 'a' && fr_text_lower(*at) <= 'z'));
    char mark = memchr(digit, ',', (size_t)(field.end - digit)) ? ',' : '.';
    const char *unit = is_named ? NULL : fr_number_parse_marked(digit, field.end, mark, &(double){0});
    if (unit && unit < field.end && *unit == '/')
        unit = fr_number_parse_marked(unit + 1, field.end, mark, &(double){0});
    return unit && find_digit(unit, field.end) == field.end;
}

static row_shape shape_of(fr_text row, char separator, const char *const *stems)
{
    row_shape shape = {0};
    for (size_t column = 0; row.start; column++) {
        fr_text field = take_field(&row, separator);
        double value;
        bool is_number = fr_word_number(field, &(char){0}, &value);
        int axis = axis_of(field, stems);
        shape.field_count = fr_text_size(field) ? column + 1 : shape.field_count;
        shape.number_count += is_number;
        shape.amount_count += is_amount(field);
        shape.opens_with_number |= is_number && column == 0;
        shape.has_separator = column > 0;
        if (axis >= 0) {
            shape.name_counts[axis]++;
            shape.columns[axis] = column;
        }
    }
    return shape;
}

static fr_status try_header(point_table *table, fr_text row, bool is_comment, const char *const *stems)
{
    for (size_t s = 0; s < sizeof separators && !table->has_header; s++) {
        row_shape shape = shape_of(row, separators[s], stems);
        size_t names = shape.name_counts[0] * shape.name_counts[1] * shape.name_counts[2];
        bool may_be_prose = separators[s] == ' ' && is_comment && shape.field_count > 3;
        if (names == 0 || (may_be_prose && shape.columns[0] + shape.columns[1] + shape.columns[2] > 3))
            continue;
        if (names > 1)
            return fr_point_list_fail(table->list, row.start, "two columns name the same axis. Rename one");
        table->has_header = true;
        table->separator = separators[s];
        table->field_count = shape.field_count;
        memcpy(table->columns, shape.columns, sizeof table->columns);
    }
    return FR_OK;
}

/* The separator that makes most numbers of a row, or 0 if it is a title. A damaged row must not pass for a title. */
static char find_separator(fr_text row, bool *is_all_numbers)
{
    char best = 0;
    size_t best_score = 0;
    for (size_t s = 0; s < sizeof separators; s++) {
        row_shape shape = shape_of(row, separators[s], stem_lists[0]);
        *is_all_numbers = shape.number_count >= 3 && shape.number_count == shape.field_count;
        if (*is_all_numbers)
            return separators[s];
        bool is_data = (shape.number_count >= 2 && 2 * shape.number_count >= shape.field_count) ||
                       (shape.opens_with_number && shape.has_separator && separators[s] != ' ') ||
                       (shape.amount_count >= 3 && 2 * shape.amount_count >= shape.field_count);
        if (is_data && shape.amount_count > best_score) {
            best = separators[s];
            best_score = shape.amount_count;
        }
    }
    return best;
}

/* Takes the order of the columns from three names that differ only in one counting letter or digit, such as
 * "z_m,y_m,x_m" or "P[0],P[1],P[2]". */
static bool read_order(fr_text row, char separator, size_t columns[3])
{
    row_shape shape = shape_of(row, separator, stem_lists[0]);
    if (shape.field_count != 3 || shape.amount_count)
        return false;
    fr_text names[3];
    for (int k = 0; k < 3; k++)
        names[k] = take_field(&row, separator);
    size_t size = fr_text_size(names[0]), differences = 0;
    if (fr_text_size(names[1]) != size || fr_text_size(names[2]) != size)
        return false;
    int marks[3] = {0};
    for (size_t i = 0; i < size; i++) {
        int letters[3];
        for (int k = 0; k < 3; k++)
            letters[k] = (unsigned char)fr_text_lower(names[k].start[i]);
        if (letters[0] != letters[1] || letters[0] != letters[2]) {
            memcpy(marks, letters, sizeof marks);
            differences++;
        }
    }
    /* Steps of 1, 1 and 2 between the marks, in any order, are the only ones whose squares add up to 6. */
    int a = marks[0] - marks[1], b = marks[1] - marks[2], c = marks[2] - marks[0];
    if (differences != 1 || a * a + b * b + c * c != 6)
        return false;
    int least = (marks[0] + marks[1] + marks[2]) / 3 - 1;
    for (size_t k = 0; k < 3; k++)
        columns[marks[k] - least] = k;
    return true;
}

/* A row of three headings is skipped as a title only if it shows that the columns are x, y and z in that order. Three
 * words may be prose, so they need only not deny it. */
static fr_status check_title(const point_table *table, fr_text title)
{
    row_shape shape = shape_of(title, table->separator, stem_lists[0]);
    size_t named = 0, misplaced = 0;
    for (size_t k = 0; k < 3; k++) {
        named += shape.name_counts[k];
        misplaced += shape.name_counts[k] && shape.columns[k] != k;
    }
    if (shape.field_count != 3 || (!misplaced && (named || table->separator == ' ')))
        return FR_OK;
    return fr_point_list_fail(table->list, title.start,
                              "the header must name all of x, y and z, which \"%.*s\" does not. Rename its columns, or "
                              "put # before it if they are in that order",
                              fr_text_quoted_length(title), title.start);
}

/* Moves to the first row of data, and learns how to split it. */
static fr_status find_start(point_table *table)
{
    fr_text rest = table->rest, row, title = {0};
    bool is_all_numbers = false, has_order = false;
    for (int lines = 0; lines < MOST_TITLE_LINES && !is_all_numbers && take_row(&rest, &row);) {
        bool is_comment = strip_comment_sign(&row);
        lines += !is_comment;
        FR_TRY(try_header(table, row, is_comment, stem_lists[0]));
        FR_TRY(try_header(table, row, is_comment, stem_lists[1]));
        if (table->has_header) {
            table->rest = rest;
            return FR_OK;
        }
        if (is_comment)
            strip_label(&row);
        for (size_t s = 0; s < sizeof separators && !table->separator; s++)
            has_order |= read_order(row, separators[s], table->columns);
        if (is_comment)
            continue;
        char separator = find_separator(row, &is_all_numbers);
        if (!table->separator) {
            table->separator = separator;
            table->rest.start = row.start;
            title = separator ? title : row;
        }
    }
    return table->separator && title.start && !has_order ? check_title(table, title) : FR_OK;
}

static void note_mark(point_table *table, fr_text field)
{
    const char *mark = table->decimal_mark ? memchr(field.start, table->decimal_mark, fr_text_size(field)) : NULL;
    if (!mark)
        return;
    const char *digits = field.start + (*field.start == '-' || *field.start == '+');
    if (field.end - mark != 4 || mark == digits || mark - digits > 3 || *digits == '0')
        table->has_sure_decimal = true;
    else if (!table->grouped.start)
        table->grouped = field;
}

static fr_status read_row(point_table *table, fr_text row)
{
    const fr_point_list *list = table->list;
    const char *place = row.start;
    fr_text fields[3] = {{place, place}, {place, place}, {place, place}};
    size_t filled = 0, count = 0;
    for (; count == 0 || row.start; count++) {
        fr_text field = take_field(&row, table->separator);
        if (table->separator == ' ' && count >= table->field_count && fr_text_starts_with(field, "#"))
            break;
        filled = fr_text_size(field) ? count + 1 : filled;
        for (int k = 0; k < 3; k++)
            fields[k] = table->columns[k] == count ? field : fields[k];
    }
    if (filled > table->field_count || (table->separator == ' ' ? filled : count) < table->field_count)
        return fr_point_list_fail(list, place, "the row has %zu values in place of %zu. %s", filled, table->field_count,
                                  table->has_header ? "Give each row the columns and the separator of the header"
                                                    : "Give just x, y and z, or a header that names those columns");
    double point[3];
    for (int k = 0; k < 3; k++) {
        if (!fr_word_number(fields[k], &table->decimal_mark, &point[k]))
            return fr_point_list_fail(list, place,
                                      "%c is \"%.*s\", which is not a number here. Write plain numbers, all with "
                                      "decimal points or all with decimal commas",
                                      'x' + k, fr_text_quoted_length(fields[k]), fields[k].start);
        note_mark(table, fields[k]);
    }
    return fr_point_list_add(list, point);
}

fr_status fr_point_table_read(const fr_point_list *list)
{
    point_table table = {.list = list, .rest = list->text, .field_count = 3, .columns = {0, 1, 2}};
    table.rest.end = fr_word_trim(list->text).end;
    FR_TRY(find_start(&table));
    if (!table.has_header && table.separator == '\t')
        table.separator = ' ';
    for (fr_text row; table.separator && take_row(&table.rest, &row);)
        if (!strip_comment_sign(&row))
            FR_TRY(read_row(&table, row));
    /* Semicolons go with decimal commas, and all other separators with points. */
    if (table.grouped.start && !table.has_sure_decimal && (table.decimal_mark == ',') != (table.separator == ';'))
        return fr_point_list_fail(list, table.grouped.start,
                                  "\"%.*s\" may be a fraction or have a thousands separator. Use commas between "
                                  "values, and decimal points with no grouping",
                                  fr_text_quoted_length(table.grouped), table.grouped.start);
    return FR_OK;
}
