#include "http/header_lists.h"

#include <strings.h>

typedef struct line_search {
    const char *name;
    bool (*visit)(struct line_search *self, const char *line); /* Returns true to end the search. */
    const char *wanted;
    void *out;
    bool found;
} line_search;

static enum MHD_Result visit_line(void *user, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind;
    line_search *search = user;
    search->found = strcasecmp(name, search->name) == 0 && search->visit(search, value);
    return search->found ? MHD_NO : MHD_YES;
}

static bool search_lines(const request *self, line_search search)
{
    MHD_get_connection_values(self->connection, MHD_HEADER_KIND, visit_line, &search);
    return search.found;
}

static bool has_item(line_search *search, const char *line)
{
    return header_find(span_of(line), ',', search->wanted, search->out);
}

bool request_list_find(const request *self, const char *name, const char *item, span *value)
{
    return search_lines(self, (line_search){name, has_item, .wanted = item, .out = value});
}

static bool weigh_type(line_search *search, const char *line)
{
    header_weigh_type(line, search->wanted, search->out);
    return false;
}

media_weight request_accepted_type(const request *self, const char *media_type)
{
    media_weight weight = {0};
    search_lines(self, (line_search){"Accept", weigh_type, .wanted = media_type, .out = &weight});
    return weight;
}

static bool weigh_codings(line_search *search, const char *line)
{
    accepted_codings_add(search->out, line);
    return false;
}

accepted_codings request_accepted_codings(const request *self)
{
    accepted_codings accepted = {0};
    search_lines(self, (line_search){"Accept-Encoding", weigh_codings, .out = &accepted});
    return accepted;
}

static bool has_other_item(line_search *search, const char *line)
{
    for (span list = span_of(line); list.size;) {
        span item = span_take(&list, ',');
        if (item.size && !span_is(item, search->wanted))
            return true;
    }
    return false;
}

bool request_body_is_coded(const request *self)
{
    return search_lines(self, (line_search){"Content-Encoding", has_other_item, .wanted = "identity"});
}

static bool has_strong_tag(line_search *search, const char *line)
{
    return header_matches_tag(line, search->wanted, false);
}

bool request_admits_tag(const request *self, const char *tag)
{
    return !request_header(self, "If-Match") ||
           search_lines(self, (line_search){"If-Match", has_strong_tag, .wanted = tag});
}

static bool has_tag(line_search *search, const char *line)
{
    return header_matches_tag(line, search->wanted, true);
}

bool request_holds_tag(const request *self, const char *tag)
{
    return search_lines(self, (line_search){"If-None-Match", has_tag, .wanted = tag});
}
