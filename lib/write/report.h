/* The JSON objects that describe a result and a solid. */
#ifndef FR_WRITE_REPORT_H
#define FR_WRITE_REPORT_H

#include "write/writer.h"

/* The whole report, with the lists that grow with the number of fragments. */
fr_status fr_report_write(fr_writer *writer);

/* The report without those lists. Either is one line. */
void fr_report_write_summary(const fr_result *result, fr_output *output);

#endif
