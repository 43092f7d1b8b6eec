/* Reads the words and numbers of a value's spelling. */
#ifndef FR_RECIPE_SCANNER_H
#define FR_RECIPE_SCANNER_H

#include "recipe/value.h"

/* What is left of a spelling. Space around tokens is skipped. */
typedef struct fr_scanner {
    const char *at, *end;
} fr_scanner;

/* Whether only space is left. */
bool fr_scan_end(fr_scanner *in);

bool fr_scan_word(fr_scanner *in, const char *word);

/* False too if the number is outside the parameter's range. */
bool fr_scan_number(fr_scanner *in, const fr_parameter *parameter, double *value);

/* Whether the whole spelling is one number in range. */
bool fr_spells_number(const fr_spelling *spelling, double *value);

/* Whether it is `count` numbers in range, as `1,2,3` or `[1,2,3]`. */
bool fr_spells_numbers(const fr_spelling *spelling, double *values, int count);

/* -1 if it spells none. */
int fr_spelled_choice(const fr_spelling *spelling, const char *const *choices);

#endif
