/* USDZ: a layer as text, and its images. Clients find the report in the layer's second line. */
#include "write/images.h"

static fr_status write_layer(fr_writer *writer, void *user)
{
    (void)user;
    fr_output_text(writer->output, "#usda 1.0\n# fracture ");
    fr_report_write_summary(writer->result, writer->output);
    fr_output_char(writer->output, '\n');
    return FR_OK;
}

fr_status fr_write_usdz(fr_writer *writer)
{
    fr_archive archive = {.writer = writer};
    fr_context_phase(writer->context, 1);
    FR_TRY(fr_archive_add_written(&archive, "fragments.usda", write_layer, NULL));
    FR_TRY(fr_archive_add_images(&archive, (1 << FR_MAP_COUNT) - 1));
    return fr_archive_end(&archive);
}
