/* The page at `/` and its files under /playground. */
#include "http/playground.h"

#include <string.h>

#include "http/reply.h"
#include "http/routes.h"

/* Textures reach three.js as blob: and data: URLs. The physics engine is WebAssembly. */
static const char policy[] = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "
                             "img-src 'self' blob: data:; connect-src 'self' blob: data:; base-uri 'none'; "
                             "form-action 'none'; frame-ancestors 'none'";

void serve_playground(request *self)
{
    const playground_file *file = playground_files;
    while (file->name && strcmp(file->name, self->subject) != 0)
        file++;
    if (!file->name) {
        problem error;
        problem_set(&error, 404, "not_found", "The playground has no such file. Its page is at /.");
        reply_problem(self, &error);
        return;
    }
    struct MHD_Response *response = response_of_constant(file->bytes, file->size, file->media_type);
    response = response_with_header(response, "Content-Security-Policy", policy);
    response = response_with_header(response, "X-Content-Type-Options", "nosniff");
    request_answer(self, 200, response_with_header(response, "Cache-Control", "no-cache"));
}
