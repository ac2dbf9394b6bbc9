/* Protocol buffers, on nanopb's streams. A message is read in place, so that a large field is only
 * a range of its file. */
#ifndef PH_GRPC_PROTOBUF_H
#define PH_GRPC_PROTOBUF_H

#include "filecoin/common/request.h"

typedef struct {
    uint32_t number;
    enum { PH_PROTO_INTEGER, PH_PROTO_BYTES, PH_PROTO_FIXED } type;
    uint64_t integer;
    ph_input_range bytes; /* Of a string, bytes or a nested message. */
} ph_proto_field;

typedef ph_status ph_proto_visitor(void *user, const ph_proto_field *field, ph_error *error);

/* Gives each field to the visitor, in order. A malformed message is PH_BAD_INPUT. */
ph_status ph_proto_read(ph_input_range message, ph_proto_visitor *visit, void *user,
                        ph_error *error);

/* These take a field's value, or fail with a message that calls it `name`. */
ph_status ph_proto_integer(uint64_t *value, const ph_proto_field *field, const char *name,
                           ph_error *error);
ph_status ph_proto_bytes(ph_input_range *value, const ph_proto_field *field, const char *name,
                         ph_error *error);

enum { PH_LONGEST_PROTO_NAME = 255 };

/* A short string, with '?' for each byte that is not printable ASCII. */
typedef struct {
    char text[PH_LONGEST_PROTO_NAME + 1];
} ph_proto_name;

ph_status ph_proto_string(ph_proto_name *value, const ph_proto_field *field, const char *name,
                          ph_error *error);

/* A message being written. All zero when empty. */
typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool has_failed; /* Memory ran out, and later writes did nothing. */
} ph_proto_writer;

/* As in proto3, these leave out a value that is zero or empty. */
void ph_proto_put_integer(ph_proto_writer *writer, uint32_t number, uint64_t value);
void ph_proto_put_bytes(ph_proto_writer *writer, uint32_t number, const void *bytes, size_t size);
/* Clients refuse a string that is not UTF-8, so in such a one each byte beyond ASCII becomes '?'.
 */
void ph_proto_put_string(ph_proto_writer *writer, uint32_t number, const char *text);

/* Frees `nested`. */
void ph_proto_put_message(ph_proto_writer *writer, uint32_t number, ph_proto_writer *nested);

void ph_proto_writer_free(ph_proto_writer *writer);

#endif
