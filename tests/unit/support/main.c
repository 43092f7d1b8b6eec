/* Runs one program's suite. Check's variables apply: CK_RUN_CASE picks a case, and CK_FORK=no suits a debugger. */
#include <stdlib.h>

#include "support/suite.h"

int main(void)
{
    /* The limit is there to end a hang. Check's own 4 seconds would also end sound tests on a busy machine. */
    setenv("CK_DEFAULT_TIMEOUT", "120", 0);

    SRunner *runner = srunner_create(test_suite());
    srunner_run_all(runner, CK_ENV);
    int failed_count = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
