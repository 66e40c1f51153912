#include "server/store/batch.h"

batch *batch_new(void)
{
    batch *self = g_new(batch, 1);
    *self = (batch){.rows = json_array(), .data = g_byte_array_new()};
    return self;
}

void batch_add(batch *self, const char *sha256, size_t plain_size, GBytes *packed)
{
    size_t size;
    const void *frame = g_bytes_get_data(packed, &size);
    json_array_append_new(self->rows, json_pack("{s:s, s:i, s:i, s:i}", "sha256", sha256, "bytes",
                                                (int)plain_size, "start", (int)self->data->len,
                                                "stored_bytes", (int)size));
    g_byte_array_append(self->data, frame, size);
}

GBytes *batch_frame(const batch *self, size_t index)
{
    const json_t *row = json_array_get(self->rows, index);
    return g_bytes_new_static(self->data->data + json_integer_value(json_object_get(row, "start")),
                              json_integer_value(json_object_get(row, "stored_bytes")));
}

void batch_free(batch *self)
{
    json_decref(self->rows);
    g_byte_array_unref(self->data);
    g_free(self);
}
