#include "http/coding.h"

const coding_facts CODINGS[CODING_COUNT] = {
    {"identity", "", BLOB_RESULT},
    {"gzip", "-gzip", BLOB_RESULT_GZIP},
    {"zstd", "-zstd", BLOB_RESULT_ZSTD},
};

void accepted_codings_add(accepted_codings *self, const char *line)
{
    for (span list = span_of(line); list.size;) {
        span item = span_take(&list, ',');
        span name = span_take(&item, ';');
        struct coding_weight weight = {true, header_item_quality(item)};
        if (span_is(name, "*"))
            self->others = weight;
        if (span_is(name, "x-gzip"))
            name = span_of("gzip");
        for (int coding = 0; coding < CODING_COUNT; coding++)
            if (span_is(name, CODINGS[coding].name))
                self->named[coding] = weight;
    }
}

static struct coding_weight weight_of(const accepted_codings *self, content_coding coding)
{
    return self->named[coding].is_given ? self->named[coding] : self->others;
}

bool accepted_codings_allow(const accepted_codings *self, content_coding coding)
{
    struct coding_weight weight = weight_of(self, coding);
    return weight.is_given ? weight.quality > 0 : coding == CODING_IDENTITY;
}

content_coding accepted_codings_best(const accepted_codings *self)
{
    double gzip = weight_of(self, CODING_GZIP).quality, zstd = weight_of(self, CODING_ZSTD).quality;
    /* zstd wins a tie only if it is named, since a client that says `*` may never have heard of it. */
    content_coding best =
        zstd > gzip || (zstd == gzip && self->named[CODING_ZSTD].is_given) ? CODING_ZSTD : CODING_GZIP;
    double quality = weight_of(self, best).quality;
    return quality > 0 && quality >= weight_of(self, CODING_IDENTITY).quality ? best : CODING_IDENTITY;
}
