#include "write/archive.h"

#include <libdeflate.h>

enum {
    LOCAL_TAG = 0x04034b50,
    CENTRAL_TAG = 0x02014b50,
    END_TAG = 0x06054b50,
    PADDING_TAG = 0x1986, /* The extra field that OpenUSD pads with. */
};
enum {
    LOCAL_HEADER_BYTES = 30,
    CENTRAL_HEADER_BYTES = 46,
    EXTRA_HEADER_BYTES = 4,
    ALIGNMENT = 64,
    ZIP_VERSION = 10,
    FIRST_DATE = 1 << 5 | 1, /* 1 January 1980. */
    MOST_ENTRIES = UINT16_MAX - 1,
};

static void put(fr_output *output, uint64_t value, size_t bytes)
{
    fr_output_bytes(output, &value, bytes);
}

/* What a file's two headers share. */
static void describe(const fr_archive_entry *entry, size_t extra_bytes, fr_output *output)
{
    put(output, ZIP_VERSION, 2);
    put(output, 0, 6); /* Flags, method and time. */
    put(output, FIRST_DATE, 2);
    put(output, entry->crc, 4);
    put(output, entry->size, 4);
    put(output, entry->size, 4);
    put(output, strlen(entry->name), 2);
    put(output, extra_bytes, 2);
}

static fr_status begin_entry(fr_archive *archive, const char *name, uint32_t crc, uint64_t size)
{
    static const char zeros[ALIGNMENT];
    fr_writer *writer = archive->writer;
    fr_archive_entry entry = {fr_arena_string(writer->arena, name, strlen(name)), crc, (uint32_t)size,
                              (uint32_t)archive->size};
    uint64_t start = archive->size + LOCAL_HEADER_BYTES + strlen(name) + EXTRA_HEADER_BYTES;
    size_t padding = (ALIGNMENT - start % ALIGNMENT) % ALIGNMENT;
    archive->size = start + padding + size;
    if (archive->size >= UINT32_MAX || archive->entries.count == MOST_ENTRIES)
        return fr_fail_parameter(writer->context, FR_ERR_JOB, "result_too_large", "format",
                                 "An archive holds less than 4 GiB, in at most %d files. Ask for fewer fragments or "
                                 "for another format.",
                                 MOST_ENTRIES);
    if (!entry.name || !fr_list_push(writer->arena, &archive->entries, entry))
        return FR_ERR_MEMORY;
    put(writer->output, LOCAL_TAG, 4);
    describe(&entry, EXTRA_HEADER_BYTES + padding, writer->output);
    fr_output_text(writer->output, name);
    put(writer->output, PADDING_TAG, 2);
    put(writer->output, padding, 2);
    fr_output_bytes(writer->output, zeros, padding);
    return writer->output->status;
}

fr_status fr_archive_add(fr_archive *archive, const char *name, const void *bytes, size_t size)
{
    FR_TRY(begin_entry(archive, name, libdeflate_crc32(0, bytes, size), size));
    fr_output_bytes(archive->writer->output, bytes, size);
    return archive->writer->output->status;
}

static fr_status add_measured(fr_archive *archive, const char *name, fr_measured *text)
{
    FR_TRY(fr_measure(archive->writer, text));
    FR_TRY(begin_entry(archive, name, *text->crc, text->bytes));
    return fr_measured_write(archive->writer, text);
}

fr_status fr_archive_add_written(fr_archive *archive, const char *name, fr_text_maker make, void *user)
{
    uint32_t crc = 0;
    fr_measured text = {.arena = fr_arena_make(archive->writer->context), .make = make, .user = user, .crc = &crc};
    fr_status status = add_measured(archive, name, &text);
    fr_arena_release(&text.arena);
    return status;
}

fr_status fr_archive_end(fr_archive *archive)
{
    fr_output *output = archive->writer->output;
    uint64_t directory_bytes = 0;
    for (size_t i = 0; i < archive->entries.count; i++) {
        const fr_archive_entry *entry = &archive->entries.items[i];
        put(output, CENTRAL_TAG, 4);
        put(output, ZIP_VERSION, 2);
        describe(entry, 0, output);
        put(output, 0, 6); /* The comment's length, the disk and the internal attributes. */
        put(output, 0, 4); /* The external attributes. */
        put(output, entry->offset, 4);
        fr_output_text(output, entry->name);
        directory_bytes += CENTRAL_HEADER_BYTES + strlen(entry->name);
    }
    put(output, END_TAG, 4);
    put(output, 0, 4); /* Disks. */
    put(output, archive->entries.count, 2);
    put(output, archive->entries.count, 2);
    put(output, directory_bytes, 4);
    put(output, archive->size, 4);
    put(output, 0, 2); /* The comment's length. */
    return output->status;
}
