#include "base/elementary.h"

#include "base/scalar.h"

#define LOG_2 0.69314718055994530942

fr_turn fr_turn_make(double turns)
{
    double within = turns - floor(turns), quarters = floor(4 * within + 0.5);
    double angle = 2 * FR_PI * (within - quarters / 4), square = angle * angle, cosine = 1, sine = 1;
    for (int n = 16; n > 0; n -= 2) {
        cosine = 1 - cosine * square / (n * (n - 1));
        sine = 1 - sine * square / (n * (n + 1));
    }
    sine *= angle;
    const fr_turn turned[] = {{cosine, sine}, {0 - sine, cosine}, {-cosine, 0 - sine}, {sine, -cosine}};
    return turned[(int)quarters % 4];
}

double fr_log(double value)
{
    int exponent;
    double fraction = frexp(value, &exponent);
    if (fraction < 0.7071) {
        fraction *= 2;
        exponent--;
    }
    /* The series of 2 artanh. */
    double ratio = (fraction - 1) / (fraction + 1), sum = 0;
    for (int n = 21; n > 0; n -= 2)
        sum = sum * ratio * ratio + 1.0 / n;
    return 2 * ratio * sum + exponent * LOG_2;
}

double fr_exp(double power)
{
    power = fr_clamp(power, -800, 800);
    double doublings = floor(power / LOG_2 + 0.5), rest = power - doublings * LOG_2, sum = 1;
    for (int n = 13; n > 0; n--)
        sum = 1 + sum * rest / n;
    return ldexp(sum, (int)doublings);
}

double fr_cube_root(double value)
{
    if (value <= 0)
        return 0;
    double root = fr_exp(fr_log(value) / 3);
    return root - (root - value / (root * root)) / 3;
}

/* The polar method of Marsaglia and Bray (1964). */
double fr_random_gaussian(fr_random *random)
{
    for (;;) {
        double x = 2 * fr_random_unit(random) - 1;
        double y = 2 * fr_random_unit(random) - 1;
        double square = x * x + y * y;
        if (square > 0 && square < 1)
            return x * sqrt(-2 * fr_log(square) / square);
    }
}
