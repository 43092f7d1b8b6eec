/* Elementary functions from additions, multiplications and divisions alone. Unlike the C library's they give the same
 * bits on every machine. Each is good to about 15 digits. */
#ifndef FR_BASE_ELEMENTARY_H
#define FR_BASE_ELEMENTARY_H

#include "base/random.h"

#define FR_PI 3.14159265358979323846

typedef struct fr_turn {
    double cosine, sine;
} fr_turn;

/* Of an angle in whole turns. Quarter turns are exact. */
fr_turn fr_turn_make(double turns);

/* Of a finite number above 0. */
double fr_log(double value);

double fr_exp(double power);

/* Of a finite number that is not negative. */
double fr_cube_root(double value);

/* Normally distributed, with mean 0 and deviation 1. */
double fr_random_gaussian(fr_random *random);

#endif
