/* The JSON objects that describe a result and a solid. */
#ifndef FR_WRITE_REPORT_H
#define FR_WRITE_REPORT_H

#include "base/output.h"
#include "mesh/result.h"

/* The whole report, with the lists that grow with the number of fragments. */
void fr_report_write(const fr_result *result, fr_output *output);

/* The report without those lists. Either is one line. */
void fr_report_write_summary(const fr_result *result, fr_output *output);

#endif
