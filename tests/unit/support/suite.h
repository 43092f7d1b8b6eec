/* What each unit test program gives to the shared main(). */
#ifndef TEST_SUPPORT_SUITE_H
#define TEST_SUPPORT_SUITE_H

#include <check.h>

Suite *test_suite(void);

#endif
