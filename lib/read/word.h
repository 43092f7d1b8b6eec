/* Words of a text file as numbers, with a decimal point or a decimal comma. */
#ifndef FR_READ_WORD_H
#define FR_READ_WORD_H

#include "base/number.h"
#include "read/text.h"

/* Whether the whole word is a number. `mark` starts as 0; the first one met holds for the rest of the file. */
static inline bool fr_word_number(fr_text word, char *mark, double *value)
{
    for (const char *at = word.start; !*mark && at < word.end; at++)
        if (*at == '.' || *at == ',')
            *mark = *at;
    return word.start < word.end &&
           fr_number_parse_marked(word.start, word.end, *mark == ',' ? ',' : '.', value) == word.end;
}

/* Takes the next word off the front of `rest`. It is empty if there is none. */
static inline fr_text fr_word_take(fr_text *rest)
{
    fr_text word = fr_text_word(fr_text_skip_space(rest->start, rest->end), rest->end);
    rest->start = word.end;
    return word;
}

/* Takes the next line that is not blank off the front of `rest`. It is empty if there is none. */
static inline fr_text fr_line_take(fr_text *rest)
{
    const char *start = rest->start;
    const char *word = fr_text_skip_space(start, rest->end);
    rest->start = fr_text_line_end(word, rest->end);
    for (const char *at = start; at < word; at++)
        start = fr_text_is_line_end(*at) ? at + 1 : start;
    return (fr_text){word == rest->end ? word : start, rest->start};
}

/* Drops space from both ends, and from the far one DOS's end-of-file mark and the terminator of a C string. */
static inline fr_text fr_word_trim(fr_text text)
{
    while (text.start < text.end && (fr_text_is_space(text.end[-1]) || text.end[-1] == '\x1a' || !text.end[-1]))
        text.end--;
    return (fr_text){fr_text_skip_space(text.start, text.end), text.end};
}

#endif
