#include "write/base64.h"

#define GROUPS_PER_BLOCK 1024

static void encode_group(const fr_base64 *encoder, const unsigned char *bytes, char *text)
{
    uint32_t bits = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    memcpy(text, encoder->pairs[bits >> 12], 2);
    memcpy(text + 2, encoder->pairs[bits & 0xfff], 2);
}

static void write_groups(const fr_base64 *encoder, const unsigned char *bytes, size_t count)
{
    char block[4 * GROUPS_PER_BLOCK];
    for (size_t first = 0; first < count; first += GROUPS_PER_BLOCK) {
        size_t part = count - first < GROUPS_PER_BLOCK ? count - first : GROUPS_PER_BLOCK;
        for (size_t i = 0; i < part; i++)
            encode_group(encoder, bytes + 3 * (first + i), block + 4 * i);
        fr_output_bytes(encoder->text, block, 4 * part);
    }
}

static bool encode(void *user, const void *bytes, size_t size)
{
    fr_base64 *encoder = user;
    const unsigned char *next = bytes;
    for (; size > 0 && encoder->waiting_count > 0; size--) {
        encoder->waiting[encoder->waiting_count++] = *next++;
        if (encoder->waiting_count == 3) {
            write_groups(encoder, encoder->waiting, 1);
            encoder->waiting_count = 0;
        }
    }
    write_groups(encoder, next, size / 3);
    for (size_t i = size - size % 3; i < size; i++)
        encoder->waiting[encoder->waiting_count++] = next[i];
    return encoder->text->status == FR_OK;
}

fr_sink fr_base64_begin(fr_base64 *encoder, fr_output *text)
{
    static const char ALPHABET[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    encoder->text = text;
    encoder->waiting_count = 0;
    for (size_t bits = 0; bits < 4096; bits++) {
        encoder->pairs[bits][0] = ALPHABET[bits >> 6];
        encoder->pairs[bits][1] = ALPHABET[bits & 63];
    }
    return (fr_sink){encode, encoder};
}

void fr_base64_end(fr_base64 *encoder)
{
    size_t count = encoder->waiting_count;
    if (count == 0)
        return;
    char text[4];
    memset(encoder->waiting + count, 0, 3 - count);
    encode_group(encoder, encoder->waiting, text);
    memset(text + count + 1, '=', 3 - count);
    fr_output_bytes(encoder->text, text, sizeof text);
}
