/* A call within a call. It has its own phases, threads and error, so it can run inside a parallel task and fail without
 * ending the outer call, whose budget it spends and with which it is cancelled. */
#ifndef FR_SHAPE_SUBCALL_H
#define FR_SHAPE_SUBCALL_H

#include "base/context.h"

/* `threads` must be 1 within a parallel task. Memory of the inner call must be released before the outer one ends. */
void fr_subcall_begin(fr_context *inner, fr_context *outer, unsigned threads);

#endif
