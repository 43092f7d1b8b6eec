/* Where a name ends in OBJ and MTL. A '#' opens a comment, but 3ds Max also calls its materials "Material #25". */
#include "base/decimal.h"
#include "read/obj/obj.h"

enum {
    MOST_ENDING_LETTERS = 4
};

static bool is_letter(char c)
{
    return fr_text_lower(c) >= 'a' && fr_text_lower(c) <= 'z';
}

/* The next '#' after `at` that follows a blank, or the end. */
static const char *next_sign(const char *at, const char *end)
{
    while (at < end && ++at < end)
        if (*at == '#' && fr_text_is_blank(at[-1]))
            break;
    return at;
}

static fr_text up_to(fr_text text, const char *end)
{
    return fr_word_trim((fr_text){text.start, end});
}

static bool is_whole_number(fr_text word)
{
    const char *at = word.start;
    while (at < word.end && fr_is_digit(*at))
        at++;
    return at == word.end && at > word.start;
}

fr_text fr_obj_name(fr_text line)
{
    line = fr_word_trim(line);
    for (const char *sign = line.start; (sign = next_sign(sign, line.end)) < line.end;) {
        fr_text rest = {sign + 1, line.end};
        bool stands_alone = rest.start == rest.end || fr_text_is_blank(*rest.start) || *rest.start == '#';
        if (stands_alone && !is_whole_number(fr_word_take(&rest)))
            return up_to(line, sign);
    }
    return line;
}

fr_text fr_obj_name_stem(fr_text name)
{
    const char *last = name.end;
    for (const char *sign = name.start; (sign = next_sign(sign, name.end)) < name.end;)
        last = sign;
    return last < name.end && is_whole_number((fr_text){last + 1, name.end}) ? name : up_to(name, last);
}

/* Whether it ends like "a.png", with or without a closing quote. */
static bool has_file_ending(fr_text path)
{
    path.end -= path.start < path.end && path.end[-1] == '"';
    const char *at = path.end;
    while (at > path.start && path.end - at < MOST_ENDING_LETTERS && (is_letter(at[-1]) || fr_is_digit(at[-1])))
        at--;
    return at > path.start && at < path.end && at[-1] == '.' && is_letter(*at);
}

fr_text fr_obj_path(fr_text line)
{
    line = fr_word_trim(line);
    for (const char *sign = line.start; (sign = next_sign(sign, line.end)) < line.end;)
        if (has_file_ending(up_to(line, sign)))
            return up_to(line, sign);
    return has_file_ending(line) ? line : up_to(line, next_sign(line.start, line.end));
}
