/* Decimal numbers in text, read the same way in every locale. */
#ifndef FR_BASE_NUMBER_H
#define FR_BASE_NUMBER_H

/* Reads the number at the very start of `text`, correctly rounded: an optional sign, digits with an optional point
 * (".5" and "5." will do), and an optional exponent. Returns where it ends, or NULL if there is none; "nan", "inf" and
 * hexadecimal are not numbers. Overflow gives an infinity, for the caller to refuse. Nothing from `end` on is read. */
const char *fr_number_parse(const char *text, const char *end, double *value);

/* The same, with `mark` in place of the decimal point. */
const char *fr_number_parse_marked(const char *text, const char *end, char mark, double *value);

#endif
