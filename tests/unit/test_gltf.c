#include <meshoptimizer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mesh/model.h"
#include "read/decoder/wire.h"
#include "support/buffer.h"
#include "support/heap.h"
#include "support/suite.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

/* Documents are written with ' for ". These accessors are the first six of each, over `data` below. */
#define ACCESSORS                                                                                                      \
    "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':4},"                                      \
    "{'bufferView':1,'componentType':5121,'type':'SCALAR','count':3},"                                                 \
    "{'bufferView':0,'byteOffset':12,'componentType':5126,'type':'VEC3','count':4},"                                   \
    "{'bufferView':0,'byteOffset':24,'componentType':5126,'type':'VEC4','count':4},"                                   \
    "{'bufferView':0,'byteOffset':40,'componentType':5121,'normalized':true,'type':'VEC4','count':4},"                 \
    "{'bufferView':0,'byteOffset':40,'componentType':5121,'normalized':true,'type':'VEC3','count':4}"
#define VIEWS                                                                                                          \
    "'bufferViews':[{'buffer':0,'byteLength':176,'byteStride':44},{'buffer':0,'byteOffset':176,'byteLength':4},"       \
    "{'buffer':0,'byteOffset':180,'byteLength':64}]"
#define ASSET "{'asset':{'version':'2.0'},"
#define DOCUMENT(accessors, rest) ASSET "'buffers':[{'byteLength':244}]," VIEWS "," ACCESSORS accessors "]," rest "}"
#define MESH(primitives) "'meshes':[{'primitives':[" primitives "]}]"
#define TRIANGLE "{'indices':1,'attributes':{'POSITION':0}}"
#define SHADED "{'indices':1,'attributes':{'POSITION':0,'NORMAL':2,'TANGENT':3}}"
#define NODES(nodes) DOCUMENT("", MESH(TRIANGLE) ",'scenes':[{'nodes':[0]}],'nodes':[" nodes "]")
#define POSITIONS(accessor) DOCUMENT("," accessor, MESH("{'indices':1,'attributes':{'POSITION':6}}"))
#define SPARSE(count)                                                                                                  \
    "'componentType':5126,'type':'VEC3','count':" #count ",'sparse':{'count':1,'values':{'bufferView':2},"             \
    "'indices':{'bufferView':1,'byteOffset':3,'componentType':5121}}}"
#define MORPHED(node)                                                                                                  \
    DOCUMENT("", "'meshes':[{'weights':[0,0.5],'primitives':[{'indices':1,'attributes':{'POSITION':0},"                \
                 "'targets':[{'POSITION':2},{'POSITION':0}]}]}],'nodes':[{'mesh':0" node "}]")
#define SKINNED(position)                                                                                              \
    DOCUMENT(                                                                                                          \
        ",{'bufferView':2,'componentType':5126,'type':'MAT4','count':1},"                                              \
        "{'bufferView':0,'byteOffset':40,'componentType':5121,'type':'VEC3','count':4},"                               \
        "{'componentType':5121,'type':'VEC4','count':4}",                                                              \
        MESH("{'indices':1,'attributes':{'POSITION':" #position                                                        \
             ",'JOINTS_0':8,'WEIGHTS_0':4}}") ",'skins':[{'joints':[1],'inverseBindMatrices':6}],"                     \
                                              "'nodes':[{'mesh':0,'skin':0,'scale':[9,9,9]},{'translation':[0,0,1]}]")
#define OUTSIDE(uri)                                                                                                   \
    ASSET "'buffers':[{'byteLength':9,'uri':'" uri "'}],'bufferViews':[{'buffer':0,'byteLength':9}],"                  \
          "'accessors':[{'bufferView':0,'componentType':5120,'type':'VEC3','count':3}]," MESH(                         \
              "{'attributes':{'POSITION':0}}") "}"
#define PACKED(members)                                                                                                \
    ASSET "'buffers':[{'byteLength':244}],'bufferViews':[{'extensions':{'EXT_meshopt_compression':"                    \
          "{'buffer':0,'byteLength':244," members "}}}],"                                                              \
          "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3}]," MESH(                         \
              "{'attributes':{'POSITION':0}}") "}"
#define PAINTED(members)                                                                                               \
    DOCUMENT("", "'materials':[{" members "}]," MESH("{'material':0,'indices':1,'attributes':{'POSITION':0}}"))
#define DRACO(attributes, ids)                                                                                         \
    DOCUMENT(",{'componentType':5126,'type':'VEC3','count':9},{'componentType':5126,'type':'VEC2','count':9},"         \
             "{'componentType':5121,'type':'SCALAR','count':6}",                                                       \
             MESH("{'indices':8,'attributes':{" attributes "},'extensions':{'KHR_draco_mesh_compression':"             \
                  "{'bufferView':1,'attributes':{" ids "}}}}"))

static const struct {
    struct {
        float position[3], normal[3], tangent[4];
        unsigned char color[4];
    } vertices[4];
    unsigned char indices[4];
    float matrix[16];
} data = {{{{0, 0, 0}, {0, 0, 1}, {1, 0, 0, 1}, {255, 0, 0, 51}},
           {{1, 0, 0}, {1, 1, 0}, {0, 0, 0, 1}, {0, 255, 0, 51}},
           {{0, 1, 0}, {0, 0, 1}, {1, 0, 0, 1}, {0, 0, 128, 51}},
           {{1, 1, 0}, {0, 0, 1}, {1, 0, 0, 1}, {0, 0, 0, 51}}},
          {0, 1, 2, 2},
          {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1}};

static fr_error error;

static void add_json(test_buffer *file, const char *json)
{
    for (; *json; json++)
        test_buffer_add(file, *json == '\'' ? "\"" : json, 1);
}

static test_buffer make_glb(const char *json, const void *binary, size_t size)
{
    test_buffer file = {0};
    uint32_t length = (uint32_t)strlen(json), padding = (4 - length % 4) % 4;
    test_buffer_add(&file, "glTF", 4);
    test_buffer_add(&file, (uint32_t[]){2, 28 + length + padding + (uint32_t)size, length + padding}, 12);
    test_buffer_add(&file, "JSON", 4);
    add_json(&file, json);
    test_buffer_add(&file, "   ", padding);
    test_buffer_add(&file, &(uint32_t){(uint32_t)size}, 4);
    test_buffer_add(&file, "BIN", 4);
    test_buffer_add(&file, binary, size);
    return file;
}

/* Reads from a block of the exact size, so that a sanitizer sees any step beyond it. */
static fr_model *read_bytes(const void *bytes, size_t size, const fr_call *call)
{
    void *copy = memcpy(test_resize(NULL, size, 1), bytes, size);
    fr_file files[] = {{NULL, copy, size}, {"my data.bin", "\0\0\0\1\0\0\0\1\0", 9}};
    fr_model *model;
    fr_status status = fr_model_read(files, 2, NULL, call, &model, &error);
    free(copy);
    ck_assert((status == FR_OK) == (model != NULL));
    return model;
}

static fr_model *read_glb(const char *json, const void *binary, size_t size)
{
    test_buffer file = make_glb(json, binary, size);
    fr_model *model = read_bytes(file.bytes, file.size, NULL);
    test_buffer_free(&file);
    return model;
}

static fr_model *read_sound(const char *json)
{
    fr_model *model = read_glb(json, &data, sizeof data);
    ck_assert_msg(model != NULL, "%s", error.message);
    return model;
}

static void assert_last_triangle(const fr_model *model, size_t count, const double wanted[9])
{
    ck_assert_msg(model != NULL, "%s", error.message);
    ck_assert_uint_eq(model->triangles.count, count);
    for (int i = 0; i < 9; i++) {
        uint32_t point = model->triangles.items[count - 1].points[i / 3];
        ck_assert_double_eq_tol(model->positions.items[point].at[i % 3], wanted[i], 1e-9);
    }
}

static void assert_row(const fr_model *model, size_t triangle, int corner, const double *wanted, uint32_t count)
{
    size_t row = model->triangles.items[triangle].rows[corner];
    ck_assert_uint_eq(model->layout.stride, count);
    for (uint32_t i = 0; i < count; i++)
        ck_assert_double_eq_tol(model->attributes.items[row * count + i], wanted[i], 1e-6);
}

static const struct {
    const char *json;
    size_t triangle_count;
    double last[9];
    const char *warning;
} scenes[] = {
    {DOCUMENT("", MESH(TRIANGLE)), 1, {0, 0, 0, 1, 0, 0, 0, 1, 0}, NULL},
    {DOCUMENT("", MESH("{'mode':5,'attributes':{'POSITION':0}}")), 2, {1, 0, 0, 1, 1, 0, 0, 1, 0}, NULL},
    {DOCUMENT("", MESH("{'mode':6,'attributes':{'POSITION':0}}")), 2, {0, 1, 0, 1, 1, 0, 0, 0, 0}, NULL},
    {DOCUMENT(",{'bufferView':1,'componentType':5121,'type':'SCALAR','count':4}",
              MESH("{'mode':5,'indices':6,'attributes':{'POSITION':0}}")),
     1,
     {0, 0, 0, 1, 0, 0, 0, 1, 0},
     NULL},
    {DOCUMENT("", MESH(TRIANGLE ",{'mode':1,'attributes':{'POSITION':0}}")),
     1,
     {0, 0, 0, 1, 0, 0, 0, 1, 0},
     "skipped_primitives"},
    {NODES("{'children':[1],'translation':[5,0,0],'rotation':[0,0,1,1]},{'mesh':0,'scale':[2,3,1]}"),
     1,
     {5, 0, 0, 5, 2, 0, 2, 0, 0},
     NULL},
    {NODES("{'mesh':0,'matrix':[-1,0,0,0,0,1,0,0,0,0,1,0,0,0,7,1]},{'mesh':0}"), 1, {0, 0, 7, 0, 1, 7, -1, 0, 7}, NULL},
    {NODES("{'children':[1],'scale':[-1,1,1]},{'mesh':0,'scale':[1,-1,1]}"), 1, {0, 0, 0, -1, 0, 0, 0, -1, 0}, NULL},
    {NODES("{'mesh':0,'scale':[2,2,2],'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':0}}}}"),
     4,
     {2, 2, 0, 4, 2, 0, 2, 4, 0},
     NULL},
    {NODES("{'mesh':0,'children':[1]},{'mesh':0,'extensions':{'KHR_node_visibility':{'visible':false}}}"),
     1,
     {0, 0, 0, 1, 0, 0, 0, 1, 0},
     NULL},
    {DOCUMENT("", MESH(TRIANGLE) ",'scene':1,'scenes':[{'nodes':[0]},{'nodes':[1]}],'nodes':[{'mesh':0},{'mesh':0,'"
                                 "scale':[2,2,2]}]"),
     1,
     {0, 0, 0, 2, 0, 0, 0, 2, 0},
     NULL},
    {POSITIONS("{'bufferView':0," SPARSE(4)), 1, {0, 0, 0, 1, 0, 0, 2, 0, 0}, NULL},
    {POSITIONS("{" SPARSE(4)), 1, {0, 0, 0, 0, 0, 0, 2, 0, 0}, NULL},
    {POSITIONS("{'bufferView':0,'byteOffset':40,'componentType':5120,'normalized':true,'type':'VEC3','count':4}"),
     1,
     {-1. / 127, 0, 0, 0, -1. / 127, 0, 0, 0, -1},
     NULL},
    {MORPHED(""), 1, {0, 0, 0, 1.5, 0, 0, 0, 1.5, 0}, NULL},
    {MORPHED(",'weights':[1,0]"), 1, {0, 0, 1, 2, 1, 0, 0, 1, 1}, NULL},
    {SKINNED(0), 1, {0, 0, 1, 2, 0, 1, 0, 2, 1}, "bind_pose"},
    {SKINNED(7), 1, {510, 0, 1, 0, 510, 1, 0, 0, 257}, "bind_pose"},
    {OUTSIDE("data:application/octet-stream;base64,AAAAAgAAAP8A"), 1, {0, 0, 0, 2, 0, 0, 0, -1, 0}, NULL},
    {OUTSIDE("../models/my%20data.bin"), 1, {0, 0, 0, 1, 0, 0, 0, 1, 0}, NULL},
};

START_TEST(scenes_give_their_triangles)
{
    fr_model *model = read_sound(scenes[_i].json);
    assert_last_triangle(model, scenes[_i].triangle_count, scenes[_i].last);
    ck_assert_uint_eq(model->layout.channel_count, 1);
    ck_assert_pstr_eq(model->warnings.count ? model->warnings.items[0].code : NULL, scenes[_i].warning);
    fr_model_free(model);
}
END_TEST

static const struct {
    const char *json, *message;
} faults[] = {
    {"{'asset':{'version':'1.0'}}", "is glTF 1.0"},
    {ASSET "'extensionsRequired':['KHR_texture_transform','ACME_voxels']}", "extension ACME_voxels"},
    {ASSET "'nodes':[3]}", "nodes[0] is not an object"},
    {ASSET "'nodes':[", "line 1, column"},
    {ASSET "'nodes':[{'children':[0]}]}", "nodes[0] hangs from a cycle"},
    {NODES("{'children':[1]},{'children':[0]}"), "nodes[0] is in the scene twice"},
    {NODES("{'mesh':1}"), "nodes[0] refers in \"mesh\" to meshes[1]"},
    {NODES("{'mesh':0.5}"), "\"mesh\" that is not a whole number"},
    {NODES("{'mesh':0,'scale':[1,1]}"), "\"scale\" that is not 3 numbers"},
    {NODES("{'mesh':0,'matrix':[1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1]}"), "row by row"},
    {NODES("{'children':[1],'scale':[1e300,1,1]},{'mesh':0,'scale':[1e300,1,1]}"), "not finite"},
    {NODES("{}"), "default scene shows none"},
    {PAINTED("'pbrMetallicRoughness':['red']"), "materials[0] has a \"pbrMetallicRoughness\" that is not an object"},
    {PAINTED("'pbrMetallicRoughness':{'baseColorFactor':['1',0,0,1]}"), "\"baseColorFactor\" that is not numeric"},
    {PAINTED("'normalTexture':{'scale':1}"), "\"normalTexture\" that is not an object with an \"index\""},
    {PAINTED("'doubleSided':'yes'"), "\"doubleSided\" that is not true or false"},
    {PAINTED("'extensions':{'KHR_materials_unlit':true}"), "\"KHR_materials_unlit\" that is not an object"},
    {DRACO("'POSITION':6", "'NORMAL':0"), "\"POSITION\""},
    {DOCUMENT("", MESH("{'mode':0,'attributes':{'POSITION':0}}")), "no faces"},
    {DOCUMENT("", MESH("{'attributes':{'POSITION':0}}")), "4 corners"},
    {DOCUMENT("", MESH("{'indices':0,'attributes':{'POSITION':0}}")), "accessors[0] holds indices that are not"},
    {DOCUMENT("", MESH("{'indices':1,'attributes':{'POSITION':0,'NORMAL':3}}")), "does not suit NORMAL"},
    {POSITIONS("{'bufferView':0,'componentType':5126,'type':'VEC3','count':2}"), "index 2 at place 2"},
    {POSITIONS("{'bufferView':0,'componentType':5126,'type':'VEC3','count':5}"), "ends at byte 188 of bufferViews[0]"},
    {POSITIONS("{" SPARSE(2)), "sparse index 2"},
    {OUTSIDE("models/lost.bin"), "\"lost.bin\", which was not sent"},
    {OUTSIDE("data:;base64,AAAA"), "buffers[0] is truncated"},
    {OUTSIDE("data:;base64,AA*A"), "broken at character 3"},
    {PACKED("'mode':'ATTRIBUTES','count':3,'byteStride':6"), "cannot hold"},
    {PACKED("'mode':'TRIANGLES','count':4,'byteStride':2"), "cannot hold"},
    {PACKED("'mode':'ATTRIBUTES','count':3,'byteStride':12,'filter':'OCTAHEDRAL'"), "does not fit"},
    {PACKED("'mode':'ATTRIBUTES','count':100000000,'byteStride':12"), "244 compressed bytes cannot hold"},
    {PACKED("'mode':'ATTRIBUTES','count':3,'byteStride':12"), "damaged"},
    {DOCUMENT(
         ",{'componentType':5126,'type':'VEC3','count':50000001}",
         MESH(TRIANGLE) ",'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{'attributes':{'SCALE':6}}}}]"),
     "more than 50000000 triangles"},
};

START_TEST(faults_are_named_before_memory_is_taken)
{
    test_buffer file = make_glb(faults[_i].json, &data, sizeof data);
    ck_assert_ptr_null(read_bytes(file.bytes, file.size, &(fr_call){.memory_budget = 1 << 20}));
    ck_assert_msg(error.status == FR_ERR_MESH && strstr(error.message, faults[_i].message), "%s", error.message);
    test_buffer_free(&file);
}
END_TEST

START_TEST(text_is_read_with_a_mark_and_refused_when_cut)
{
    test_buffer file = {0};
    add_json(&file, "\xef\xbb\xbf\r\n" OUTSIDE("my data.bin"));
    fr_model *model = read_bytes(file.bytes, file.size, NULL);
    assert_last_triangle(model, 1, (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0});
    ck_assert_ptr_null(read_bytes(file.bytes, file.size / 2, NULL));
    ck_assert_ptr_nonnull(strstr(error.message, "glTF file's JSON, line 2"));
    fr_model_free(model);
    test_buffer_free(&file);
}
END_TEST

START_TEST(normals_and_tangents_follow_a_mirroring_stretch)
{
    fr_model *model = read_sound(DOCUMENT("", MESH(SHADED) ",'nodes':[{'mesh':0,'scale':[-3,4,1]}]"));
    assert_row(model, 0, 0, (double[]){0, 0, 1, -1, 0, 0, -1}, 7);
    assert_row(model, 0, 2, (double[]){-0.8, 0.6, 0, 0.6, 0.8, 0, -1}, 7);
    fr_model_free(model);
}
END_TEST

#define COLOURED                                                                                                       \
    DOCUMENT("", "'materials':[{'name':'paint'}]," MESH(                                                               \
                     "{'material':0,'indices':1,'attributes':{'POSITION':0,'COLOR_0':5,'_WIND':2}},"                   \
                     "{'material':0,'indices':1,'attributes':{'POSITION':0,'COLOR_0':4}},"                             \
                     "{'material':0,'indices':1,'attributes':{'POSITION':0,'COLOR_0':5,'_ID':1}}," TRIANGLE))

START_TEST(materials_part_by_their_attributes)
{
    fr_model *model = read_sound(COLOURED);
    assert_row(model, 0, 1, (double[]){0, 0, 1, 0, 1, 0, 1, 1, 1, 0}, 10);
    assert_row(model, 1, 1, (double[]){0, 0, 1, 0, 1, 0, 0.2, 0, 0, 0}, 10);
    ck_assert_uint_eq(model->materials.count, 3);
    for (int t = 0; t < 4; t++) {
        const fr_material *material = &model->materials.items[model->triangles.items[t].material];
        ck_assert_uint_eq(material->channels, ((uint32_t[]){7, 3, 3, 1})[t]);
        ck_assert_str_eq(material->name, t < 3 ? "paint" : "default");
    }
    ck_assert_str_eq(model->warnings.items[0].code, "dropped_attributes");
    fr_model_free(model);
}
END_TEST

START_TEST(meshopt_streams_are_decoded)
{
    unsigned char packed[1024] = {0};
    uint32_t positions[9] = {0, 0, 0, 0xff000003, 0, 0, 0, 0x02000001, 0}; /* 3 × 2^-1 and 1 × 2^2 */
    const unsigned indices[] = {0, 1, 2};
    size_t first = meshopt_encodeVertexBuffer(packed, 512, positions, 3, 12);
    size_t second = (_i ? meshopt_encodeIndexSequence : meshopt_encodeIndexBuffer)(packed + 512, 512, indices, 3);
    test_buffer json = {0};
    test_buffer_print(&json,
                      ASSET "'buffers':[{'byteLength':1024},{'byteLength':42}],'bufferViews':["
                            "{'buffer':1,'extensions':{'KHR_meshopt_compression':{'buffer':0,'byteLength':%zu,"
                            "'mode':'ATTRIBUTES','filter':'EXPONENTIAL','count':3,'byteStride':12}}},"
                            "{'buffer':1,'extensions':{'EXT_meshopt_compression':{'buffer':0,'byteOffset':512,"
                            "'byteLength':%zu,'mode':'%s','count':3,'byteStride':2}}}],"
                            "'accessors':[{'bufferView':0,'componentType':5126,'type':'VEC3','count':3},"
                            "{'bufferView':1,'componentType':5123,'type':'SCALAR','count':3}]," MESH(TRIANGLE) "}",
                      first, second, _i ? "INDICES" : "TRIANGLES");
    fr_model *model = read_glb(json.bytes, packed, sizeof packed);
    assert_last_triangle(model, 1, (double[]){0, 0, 0, 1.5, 0, 0, 0, 4, 0});
    fr_model_free(model);
    test_buffer_free(&json);
}
END_TEST

START_TEST(parts_that_share_a_long_accessor_take_only_their_vertices)
{
    test_buffer json = {0};
    test_buffer_print(&json,
                      ASSET "'buffers':[{'byteLength':244}]," VIEWS "," ACCESSORS ",{" SPARSE(1000000) "],'meshes':[");
    for (int i = 0; i < 10000; i++)
        test_buffer_print(&json, "%s{'primitives':[{'indices':1,'attributes':{'POSITION':6}}]}", i ? "," : "");
    test_buffer_print(&json, "]}");
    fr_model *model = read_sound(json.bytes);
    assert_last_triangle(model, 10000, (double[]){0, 0, 0, 0, 0, 0, 2, 0, 0});
    ck_assert_uint_eq(model->positions.count, 30000);
    fr_model_free(model);
    test_buffer_free(&json);
}
END_TEST

START_TEST(nodes_nest_up_to_the_limit)
{
    test_buffer json = {0};
    test_buffer_print(&json,
                      ASSET "'buffers':[{'byteLength':244}]," VIEWS "," ACCESSORS "]," MESH(TRIANGLE) ",'nodes':[");
    for (int i = 1; i < 4096 + _i; i++)
        test_buffer_print(&json, "{'children':[%d],'translation':[0,0,1]},", i);
    test_buffer_print(&json, "{'mesh':0}]}");
    fr_model *model = read_glb(json.bytes, &data, sizeof data);
    if (_i)
        ck_assert(!model && strstr(error.message, "4096 levels"));
    else
        assert_last_triangle(model, 1, (double[]){0, 0, 4095, 1, 0, 4095, 0, 1, 4095});
    fr_model_free(model);
    test_buffer_free(&json);
}
END_TEST

START_TEST(cut_files_are_refused_and_damaged_ones_do_no_harm)
{
    test_buffer file = make_glb(scenes[_i].json, &data, sizeof data);
    for (size_t at = 4; at < file.size; at++) {
        ck_assert(!read_bytes(file.bytes, at, NULL) && strstr(error.message, "truncated"));
        char kept = file.bytes[at];
        if (kept < '0' || kept > '9')
            continue;
        file.bytes[at] = (char)('0' + (kept - '0' + 1 + at % 9) % 10);
        fr_model *model = read_bytes(file.bytes, file.size, NULL);
        ck_assert_msg(model || error.status == FR_ERR_MESH, "%s", error.message);
        fr_model_free(model);
        file.bytes[at] = kept;
    }
    test_buffer_free(&file);
}
END_TEST

START_TEST(any_allocation_may_be_refused)
{
    test_buffer file = make_glb(_i ? COLOURED : SKINNED(7), &data, sizeof data);
    for (size_t request = 1, is_done = false; !is_done; request++) {
        test_heap heap = {.refused_request = request};
        fr_call call = test_heap_call(&heap);
        fr_model *model = read_bytes(file.bytes, file.size, &call);
        is_done = !test_heap_has_refused(&heap);
        ck_assert(is_done ? model != NULL : !model && error.status == FR_ERR_MEMORY);
        fr_model_free(model);
        ck_assert_uint_eq(heap.live_bytes, 0);
    }
    test_buffer_free(&file);
}
END_TEST

START_TEST(a_material_is_read_into_its_fields)
{
    fr_model *model =
        read_sound(PAINTED("'alphaMode':'MASK','emissiveFactor':[0,0.5,2],'extensions':{'KHR_materials_ior':"
                           "{'ior':1.25},'KHR_materials_volume':{'thicknessFactor':3}}"));
    const fr_material *material = model->materials.items;
    ck_assert(material->alpha_mode == FR_ALPHA_MASK && material->alpha_cutoff == 0.5 && material->metallic == 1);
    ck_assert(material->emissive[1] == 0.5 && material->emissive[2] == 1);
    ck_assert(material->ior == 1.25 && material->thickness == 3 && isinf(material->attenuation_distance));
    fr_model_free(model);
}
END_TEST

START_TEST(extras_and_extensions_of_vendors_may_hold_anything)
{
    fr_model *model = read_sound(PAINTED("'extras':{'scale':'big'},'extensions':{'ACME_paint':{'hasTexture':false}}"));
    ck_assert_ptr_nonnull(strstr(model->materials.items[0].gltf, "\"hasTexture\":false"));
    fr_model_free(model);
}
END_TEST

/* What the decoder makes of any Draco data: one triangle, where the accessors promise two. */
static const struct {
    fr_wire_verdict verdict;
    fr_wire_draco counts;
    uint32_t indices[3];
    float positions[9], uvs[6];
} draco_answer = {{FR_WIRE_DONE, ""}, {3, 1}, {2, 0, 1}, {5, 0, 0, 0, 6, 0, 0, 0, 7}, {0, 0, 1, 0, 0.25F, 0.5F}};

/* Reads with a script for a decoder, which sends `draco_answer` and then listens until it is ended. */
static fr_model *read_draco(const char *json)
{
    char path[] = "/tmp/fracture-decoder-XXXXXX";
    int script = mkstemp(path);
    ck_assert_int_ge(script, 0);
    dprintf(script, "#!/bin/sh\nprintf '");
    for (size_t i = 0; i < sizeof draco_answer; i++)
        dprintf(script, "\\%03o", ((const unsigned char *)&draco_answer)[i]);
    dprintf(script, "' >&0\nwhile read -r line; do :; done\n");
    ck_assert(fchmod(script, S_IRWXU) == 0 && close(script) == 0);
    test_buffer file = make_glb(json, &data, sizeof data);
    fr_call call = fr_call_default();
    call.decoder = path;
    fr_model *model = read_bytes(file.bytes, file.size, &call);
    test_buffer_free(&file);
    unlink(path);
    return model;
}

START_TEST(decoded_draco_data_replaces_the_accessors)
{
    fr_model *model = read_draco(DRACO("'TEXCOORD_0':7,'POSITION':6", "'TEXCOORD_0':0,'POSITION':1"));
    assert_last_triangle(model, 1, (double[]){0, 0, 7, 5, 0, 0, 0, 6, 0});
    assert_row(model, 0, 0, (double[]){42 / sqrt(3889), 35 / sqrt(3889), 30 / sqrt(3889), 0.25, 0.5}, 5);
    fr_model_free(model);
}
END_TEST

START_TEST(plain_attributes_must_match_the_draco_vertices)
{
    ck_assert_ptr_null(read_draco(DRACO("'POSITION':6,'TEXCOORD_0':7", "'POSITION':0")));
    ck_assert_msg(error.status == FR_ERR_MESH && strstr(error.message, "accessors[7]"), "%s", error.message);
}
END_TEST

START_TEST(draco_is_refused_without_a_decoder)
{
    ck_assert_ptr_null(read_glb(DRACO("'POSITION':6", "'POSITION':0"), &data, sizeof data));
    ck_assert_str_eq(error.code, "decoder_unavailable");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("gltf");
    TCase *tests = tcase_create("gltf");
    tcase_set_timeout(tests, 60);
    tcase_add_loop_test(tests, scenes_give_their_triangles, 0, COUNT(scenes));
    tcase_add_loop_test(tests, faults_are_named_before_memory_is_taken, 0, COUNT(faults));
    tcase_add_test(tests, text_is_read_with_a_mark_and_refused_when_cut);
    tcase_add_test(tests, normals_and_tangents_follow_a_mirroring_stretch);
    tcase_add_test(tests, materials_part_by_their_attributes);
    tcase_add_loop_test(tests, meshopt_streams_are_decoded, 0, 2);
    tcase_add_test(tests, parts_that_share_a_long_accessor_take_only_their_vertices);
    tcase_add_loop_test(tests, nodes_nest_up_to_the_limit, 0, 2);
    tcase_add_loop_test(tests, cut_files_are_refused_and_damaged_ones_do_no_harm, 0, COUNT(scenes));
    tcase_add_loop_test(tests, any_allocation_may_be_refused, 0, 2);
    tcase_add_test(tests, a_material_is_read_into_its_fields);
    tcase_add_test(tests, extras_and_extensions_of_vendors_may_hold_anything);
    tcase_add_test(tests, decoded_draco_data_replaces_the_accessors);
    tcase_add_test(tests, plain_attributes_must_match_the_draco_vertices);
    tcase_add_test(tests, draco_is_refused_without_a_decoder);
    suite_add_tcase(suite, tests);
    return suite;
}
