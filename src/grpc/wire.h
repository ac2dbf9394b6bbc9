/* gRPC's status codes and the values of its headers. */
#ifndef PH_GRPC_WIRE_H
#define PH_GRPC_WIRE_H

#include "base/status.h"

#include <stdbool.h>

/* A message follows a flag for compression, and its length as a big-endian 32-bit number. */
enum { PH_GRPC_PREFIX_BYTES = 5 };

typedef enum {
    PH_GRPC_OK = 0,
    PH_GRPC_CANCELLED = 1,
    PH_GRPC_INVALID_ARGUMENT = 3,
    PH_GRPC_DEADLINE_EXCEEDED = 4,
    PH_GRPC_NOT_FOUND = 5,
    PH_GRPC_RESOURCE_EXHAUSTED = 8,
    PH_GRPC_FAILED_PRECONDITION = 9,
    PH_GRPC_UNIMPLEMENTED = 12,
    PH_GRPC_INTERNAL = 13,
    PH_GRPC_UNAVAILABLE = 14,
} ph_grpc_code;

ph_grpc_code ph_grpc_code_of(ph_status status);

/* Reads grpc-timeout: up to eight digits, and one of the units H, M, S, m, u and n. */
bool ph_grpc_parse_timeout(double *seconds, const char *text);

/* Whether the content-type is that of gRPC with protobuf messages. */
bool ph_is_grpc_type(const char *text);

typedef struct {
    char text[3 * sizeof(ph_error)];
} ph_grpc_message;

/* The value of grpc-message, which is percent-encoded. */
void ph_grpc_encode_message(ph_grpc_message *encoded, const ph_error *error);

#endif
