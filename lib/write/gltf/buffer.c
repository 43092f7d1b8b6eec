#include "base/parallel.h"
#include "base/sort.h"
#include "write/gltf/gltf.h"
#include "write/relay.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "glTF is little-endian, and memory is copied as it is");

#define TRIANGLES_PER_POLL 65536
#define TRIANGLES_PER_RANGE 16384
#define PREFETCHED_FRAGMENTS 8
#define PREFETCHED_PRIMITIVES 3
#define MOST_COMPARED_TRIANGLES 24 /* Longer lists of indices are seldom equal, unless they are of fans. */

const fr_vertex_format *fr_gltf_buffer_format(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive)
{
    return &buffer->formats[primitive->material];
}

static fr_status plan_formats(fr_writer *writer, fr_gltf_buffer *buffer)
{
    buffer->formats = fr_arena_array(writer->arena, fr_palette_count(buffer->palette), sizeof *buffer->formats);
    if (!buffer->formats)
        return FR_ERR_MEMORY;
    for (size_t m = 0; m < fr_palette_count(buffer->palette); m++) {
        buffer->formats[m] = fr_vertex_format_of(buffer->palette, m);
        if (buffer->merged.parts)
            fr_merged_extend_format(&buffer->formats[m]);
        if (buffer->formats[m].stride > FR_GLTF_MOST_STRIDE)
            return fr_fail(writer->context, FR_ERR_JOB, "too_many_attributes",
                           "Vertices of the material \"%.100s\" have %u numbers each, but at most %d can be written. "
                           "Export the mesh with fewer UV sets, colours or custom attributes.",
                           fr_palette_name(buffer->palette, m), buffer->formats[m].stride, FR_GLTF_MOST_STRIDE);
    }
    return FR_OK;
}

static void note_stride(fr_gltf_buffer *buffer, uint32_t stride)
{
    for (uint32_t run = 0; run < buffer->stride_count; run++)
        if (buffer->strides[run] == stride)
            return;
    assert(buffer->stride_count < FR_GLTF_MOST_STRIDE);
    buffer->strides[buffer->stride_count++] = stride;
}

/* Zero if its vertices have another stride. */
static uint64_t vertex_bytes(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive, uint32_t stride)
{
    return fr_gltf_buffer_format(buffer, primitive)->stride == stride
               ? sizeof(float) * stride * primitive->kept.vertex_count
               : 0;
}

/* Small fragments often have the same indices, which are then stored once. */
static fr_status number_accessors(fr_arena *scratch, fr_gltf_buffer *buffer)
{
    fr_numbering lists = {0};
    FR_LIST(size_t) list_accessors = {0};
    for (size_t i = 0; i < buffer->primitives.count; i++) {
        fr_gltf_primitive *primitive = &buffer->primitives.items[i];
        const fr_numbered *kept = &primitive->kept;
        const fr_vertex_format *format = fr_gltf_buffer_format(buffer, primitive);
        note_stride(buffer, format->stride);
        primitive->first_accessor = buffer->accessor_count;
        size_t own = primitive->index_accessor = buffer->accessor_count + 1 + format->channel_count;
        if ((kept->fans && !fr_gltf_indices_follow(primitive->faces.triangle_count)) ||
            (kept->indices && primitive->faces.triangle_count <= MOST_COMPARED_TRIANGLES)) {
            uint32_t list; /* The two kinds of key never have the same size. */
            size_t bytes = kept->fans ? sizeof kept->fans : 3 * sizeof *kept->indices * primitive->faces.triangle_count;
            FR_TRY(fr_numbering_find(&lists, scratch, kept->fans ? (const void *)&kept->fans : kept->indices, bytes,
                                     &list));
            if (list >= list_accessors.count && !fr_list_push(scratch, &list_accessors, own))
                return FR_ERR_MEMORY;
            primitive->index_accessor = list_accessors.items[list];
        }
        primitive->has_own_indices = primitive->index_accessor == own;
        buffer->accessor_count = own + primitive->has_own_indices;
    }
    return FR_OK;
}

static uint64_t index_bytes(const fr_gltf_primitive *primitive)
{
    return primitive->has_own_indices
               ? fr_gltf_index_bytes(primitive->faces.triangle_count, primitive->kept.vertex_count)
               : 0;
}

static uint64_t following_bytes(const fr_gltf_primitive *primitive)
{
    return fr_gltf_indices_follow(primitive->faces.triangle_count) ? index_bytes(primitive) : 0;
}

static fr_status place_indices(fr_arena *arena, fr_gltf_views *views, uint64_t bytes, fr_gltf_primitive *primitive)
{
    return bytes ? fr_gltf_views_append(arena, views, (fr_gltf_view){FR_GLTF_INDICES, 0, bytes}, &primitive->indices)
                 : FR_OK;
}

/* Gives each primitive its place among the accessors and in the views. */
static fr_status place_primitives(fr_arena *arena, fr_gltf_buffer *buffer)
{
    fr_gltf_primitive *primitives = buffer->primitives.items;
    size_t count = buffer->primitives.count;
    fr_arena scratch = fr_arena_make(arena->context);
    fr_status status = number_accessors(&scratch, buffer);
    fr_arena_release(&scratch);
    FR_TRY(status);
    for (uint32_t run = 0; run < buffer->stride_count; run++)
        for (size_t i = 0; i < count; i++) {
            uint32_t stride = buffer->strides[run];
            fr_gltf_view data = {FR_GLTF_VERTICES, stride, vertex_bytes(buffer, &primitives[i], stride)};
            if (data.bytes == 0)
                continue;
            FR_TRY(fr_gltf_views_append(arena, &buffer->views, data, &primitives[i].vertices));
            FR_TRY(place_indices(arena, &buffer->views, following_bytes(&primitives[i]), &primitives[i]));
        }
    for (fr_gltf_primitive *own = primitives; own < primitives + count; own++)
        FR_TRY(place_indices(arena, &buffer->views, index_bytes(own) - following_bytes(own), own));
    return FR_OK;
}

static fr_status poll_when_due(fr_context *context, size_t *unpolled_triangles, size_t more, double done)
{
    *unpolled_triangles += more;
    if (*unpolled_triangles < TRIANGLES_PER_POLL)
        return FR_OK;
    *unpolled_triangles = 0;
    return fr_context_poll(context, done);
}

static fr_status add_part(fr_unpacker *unpacker, const fr_primitive *part, fr_gltf_primitive *primitive)
{
    float low[3], high[3];
    fr_numbered numbered;
    FR_TRY(fr_unpack_measure(unpacker, part, false, &numbered, low, high));
    for (int k = 0; k < 3; k++) {
        if (primitive->kept.vertex_count == 0 || low[k] < primitive->low[k])
            primitive->low[k] = low[k];
        if (primitive->kept.vertex_count == 0 || high[k] > primitive->high[k])
            primitive->high[k] = high[k];
    }
    primitive->kept.vertex_count += numbered.vertex_count;
    return FR_OK;
}

typedef struct measuring {
    fr_lane *lanes;
    fr_gltf_primitive *primitives;
} measuring;

static fr_status measure_primitives(void *job, size_t first, size_t end, unsigned lane)
{
    const measuring *work = job;
    fr_unpacker *unpacker = &work->lanes[lane].unpacker;
    for (size_t i = first; i < end; i++) {
        fr_gltf_primitive *primitive = &work->primitives[i];
        if (i + PREFETCHED_PRIMITIVES < end)
            fr_primitive_prefetch(&primitive[PREFETCHED_PRIMITIVES].faces);
        FR_TRY(fr_unpack_measure(unpacker, &primitive->faces, true, &primitive->kept, primitive->low, primitive->high));
    }
    return FR_OK;
}

/* The order of cutting lets a forecast begin the buffer, and is that of the fragments in memory. */
static fr_status list_primitives(fr_writer *writer, fr_arena *scratch, fr_gltf_buffer *buffer)
{
    const fr_fragment *fragments = writer->result->fragments.items;
    size_t count = buffer->mesh_count, unpolled = 0;
    fr_keyed *order = fr_arena_array(scratch, 2 * count, sizeof *order);
    if (!order)
        return FR_ERR_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (fr_keyed){fragments[i].turn, i};
    fr_keyed_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        const fr_fragment *fragment = &fragments[order[i].index];
        if (i + PREFETCHED_FRAGMENTS < count)
            fr_fragment_prefetch_faces(&fragments[order[i + PREFETCHED_FRAGMENTS].index]);
        buffer->first_primitives[order[i].index] = buffer->primitives.count;
        for (fr_primitive faces = {.fragment = fragment}; fr_primitive_next(&faces);)
            if (!fr_list_push(
                    writer->arena, &buffer->primitives,
                    (fr_gltf_primitive){.faces = faces,
                                        .material = (uint32_t)fr_primitive_material(buffer->palette, &faces)}))
                return FR_ERR_MEMORY;
        buffer->triangle_count += fragment->triangle_count;
        FR_TRY(poll_when_due(writer->context, &unpolled, fragment->triangle_count, 0));
    }
    return FR_OK;
}

static fr_status plan_fragments(fr_writer *writer, fr_gltf_buffer *buffer)
{
    fr_arena scratch = fr_arena_make(writer->context);
    fr_status status = list_primitives(writer, &scratch, buffer);
    fr_arena_release(&scratch);
    FR_TRY(status);
    size_t count = buffer->primitives.count;
    return fr_parallel_for(writer->context, count, count * TRIANGLES_PER_RANGE / (buffer->triangle_count + 1),
                           measure_primitives, &(measuring){writer->lanes, buffer->primitives.items});
}

static fr_status plan_merged(fr_writer *writer, fr_gltf_buffer *buffer)
{
    size_t unpolled = 0, count = buffer->merged.material_count;
    for (size_t m = 0; m < count; m++) {
        const fr_primitive_list *parts = &buffer->merged.parts[m];
        if (parts->count == 0)
            continue;
        fr_gltf_primitive primitive = {.material = (uint32_t)m};
        for (size_t i = 0; i < parts->count; i++) {
            FR_TRY(add_part(writer->unpacker, &parts->items[i], &primitive));
            primitive.faces.triangle_count += parts->items[i].triangle_count;
            FR_TRY(
                poll_when_due(writer->context, &unpolled, parts->items[i].triangle_count, (double)m / (double)count));
        }
        if (!fr_list_push(writer->arena, &buffer->primitives, primitive))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

fr_status fr_gltf_buffer_plan(fr_writer *writer, fr_gltf_buffer *buffer)
{
    *buffer = (fr_gltf_buffer){.model = writer->palette->model, .palette = writer->palette};
    if (writer->result->options.layout == FR_LAYOUT_MERGED)
        FR_TRY(fr_merged_plan(writer, &buffer->merged));
    buffer->mesh_count = buffer->merged.parts ? 1 : writer->result->fragments.count;
    buffer->first_primitives = fr_arena_zeroed(writer->arena, buffer->mesh_count, sizeof *buffer->first_primitives);
    if (!buffer->first_primitives)
        return FR_ERR_MEMORY;
    FR_TRY(plan_formats(writer, buffer));
    FR_TRY(buffer->merged.parts ? plan_merged(writer, buffer) : plan_fragments(writer, buffer));
    FR_TRY(place_primitives(writer->arena, buffer));
    FR_TRY(fr_gltf_colliders_plan(writer, &buffer->views, buffer->accessor_count, &buffer->colliders));
    FR_TRY(fr_gltf_animation_plan(writer, &buffer->views, buffer->accessor_count + 2 * buffer->colliders.hulls.count,
                                  &buffer->animation));
    for (size_t i = 0; i < buffer->model->images.count; i++)
        buffer->image_bytes += fr_gltf_padded(buffer->model->images.items[i].size);
    buffer->bytes = buffer->image_bytes;
    for (size_t view = 0; view < buffer->views.count; view++)
        buffer->bytes += buffer->views.items[view].bytes;
    return FR_OK;
}

/* What a primitive is made of: one run of faces, or many if it is merged. */
static const fr_primitive *find_parts(const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive, size_t *count)
{
    *count = 1;
    if (!buffer->merged.parts)
        return &primitive->faces;
    const fr_primitive_list *parts = &buffer->merged.parts[primitive->material];
    *count = parts->count;
    return parts->items;
}

static fr_status write_indices(fr_writer *writer, const fr_gltf_buffer *buffer, const fr_gltf_primitive *primitive)
{
    fr_unpacker *unpacker = writer->unpacker;
    fr_output *output = writer->output;
    size_t count;
    const fr_primitive *parts = find_parts(buffer, primitive, &count);
    uint32_t base = 0;
    for (size_t i = 0; i < count && output->status == FR_OK; i++) {
        if (primitive->kept.indices) {
            fr_output_bytes(output, primitive->kept.indices, 3 * sizeof(uint16_t) * parts[i].triangle_count);
            continue;
        }
        FR_TRY(primitive->kept.fans ? fr_unpack_fan_indices(unpacker, &parts[i], primitive->kept.fans)
                                    : fr_unpack_indices(unpacker, &parts[i]));
        fr_gltf_indices_write(unpacker->indices.items, unpacker->indices.count, base, primitive->kept.vertex_count,
                              output);
        base += (uint32_t)unpacker->corners.count;
    }
    fr_gltf_indices_pad(primitive->faces.triangle_count, primitive->kept.vertex_count, output);
    writer->done += (double)index_bytes(primitive) / (double)buffer->bytes;
    return FR_OK;
}

static uint64_t count_index_bytes(const fr_writer *writer, const void *job, size_t index)
{
    (void)writer;
    const fr_gltf_primitive *primitive = &((const fr_gltf_buffer *)job)->primitives.items[index];
    return index_bytes(primitive) - following_bytes(primitive);
}

static fr_status write_later_indices(fr_writer *writer, const void *job, size_t index)
{
    const fr_gltf_buffer *buffer = job;
    return count_index_bytes(writer, job, index) ? write_indices(writer, buffer, &buffer->primitives.items[index])
                                                 : FR_OK;
}

typedef struct vertex_run {
    const fr_gltf_buffer *buffer;
    uint32_t stride;
} vertex_run;

static uint64_t count_vertex_bytes(const fr_writer *writer, const void *job, size_t index)
{
    (void)writer;
    const vertex_run *run = job;
    return vertex_bytes(run->buffer, &run->buffer->primitives.items[index], run->stride);
}

/* Writes nothing for a primitive of another run. */
static fr_status write_vertices(fr_writer *writer, const void *job, size_t index)
{
    const vertex_run *run = job;
    const fr_gltf_buffer *buffer = run->buffer;
    const fr_gltf_primitive *primitive = &buffer->primitives.items[index];
    if (index + PREFETCHED_PRIMITIVES < buffer->primitives.count && !buffer->merged.parts) {
        const fr_gltf_primitive *later = primitive + PREFETCHED_PRIMITIVES;
        if (vertex_bytes(buffer, later, run->stride))
            fr_primitive_prefetch(&later->faces);
    }
    if (!vertex_bytes(buffer, primitive, run->stride))
        return FR_OK;
    fr_unpacker *unpacker = writer->unpacker;
    fr_output *output = writer->output;
    const fr_vertex_format *format = fr_gltf_buffer_format(buffer, primitive);
    size_t count;
    const fr_primitive *parts = find_parts(buffer, primitive, &count);
    for (size_t i = 0; i < count && output->status == FR_OK; i++) {
        FR_TRY(fr_unpack_kept_vertices(unpacker, &parts[i], primitive->kept, format));
        if (buffer->merged.parts)
            for (size_t last = format->stride - 1; last < unpacker->vertices.count; last += format->stride)
                unpacker->vertices.items[last] = (float)fr_merged_fragment(writer->result, &parts[i]);
        fr_output_bytes(output, unpacker->vertices.items, unpacker->vertices.count * sizeof(float));
        writer->done += (double)(unpacker->vertices.count * sizeof(float)) / (double)buffer->bytes;
    }
    return following_bytes(primitive) ? write_indices(writer, buffer, primitive) : FR_OK;
}

static fr_status write_primitives(fr_writer *writer, const fr_gltf_buffer *buffer)
{
    size_t count = buffer->primitives.count;
    for (uint32_t run = 0; run < buffer->stride_count; run++)
        FR_TRY(fr_relay_write_uneven(writer, count, count_vertex_bytes, write_vertices,
                                     &(vertex_run){buffer, buffer->strides[run]}));
    return fr_relay_write_uneven(writer, count, count_index_bytes, write_later_indices, buffer);
}

bool fr_model_write_images(const fr_model *model, const fr_sink *sink)
{
    bool is_taken = true;
    for (size_t i = 0; i < model->images.count && is_taken; i++) {
        const fr_image *image = &model->images.items[i];
        size_t padding = fr_gltf_padded(image->size) - image->size;
        is_taken = !image->bytes || (sink->write(sink->user, image->bytes, image->size) &&
                                     (padding == 0 || sink->write(sink->user, "\0\0", padding)));
    }
    return is_taken;
}

static bool pass_on(void *user, const void *bytes, size_t size)
{
    fr_output *output = user;
    fr_output_bytes(output, bytes, size);
    return output->status == FR_OK;
}

fr_status fr_gltf_buffer_write(fr_writer *writer, const fr_gltf_buffer *buffer)
{
    fr_output *output = writer->output;
    if (!fr_model_write_images(buffer->model, &(fr_sink){pass_on, output}))
        return output->status;
    FR_TRY(write_primitives(writer, buffer));
    fr_gltf_colliders_write_data(writer->result, &buffer->colliders, output);
    fr_gltf_animation_write_data(writer->result, &buffer->animation, output);
    return output->status;
}
