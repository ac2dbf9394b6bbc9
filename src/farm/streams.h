/* The farm's three JetStream streams, and their consumers.
 *
 * PH_UNREACHABLE means that a request to the broker failed, and PH_NO_SPACE that it is full. */
#ifndef PH_FARM_STREAMS_H
#define PH_FARM_STREAMS_H

#include "farm/broker.h"

typedef enum { PH_WORK_STREAM, PH_PAYLOAD_STREAM, PH_RESULT_STREAM } ph_stream;

/* Creates the streams and the consumer of this front's results, or updates them. */
ph_status ph_declare_streams(const ph_broker *broker, const char *front, ph_error *error);
/* The same for one consumer. `name` is a queue's in the work stream, and a front's in the other. */
ph_status ph_declare_consumer(const ph_broker *broker, ph_stream stream, const char *name,
                              ph_error *error);
/* For a front whose job store ends with its process. */
void ph_delete_front_consumer(const ph_broker *broker, const char *front);

/* The most bytes that one stored message may hold. */
size_t ph_largest_message(const ph_broker *broker);

/* Returns once the broker has stored the message. With `is_once`, it leaves things as they are if
 * the subject has a message already. */
ph_status ph_stream_add(const ph_broker *broker, const char *subject, ph_text body, bool is_once,
                        ph_error *error);
/* The subject's last message, to destroy, or null if it has none. */
ph_status ph_stream_get(natsMsg **message, const ph_broker *broker, ph_stream stream,
                        const char *subject, ph_error *error);

ph_status ph_stream_has(bool *has_message, const ph_broker *broker, ph_stream stream,
                        const char *subject, ph_error *error);
/* Removes the subject's last message, if any. */
ph_status ph_stream_delete(const ph_broker *broker, ph_stream stream, const char *subject,
                           ph_error *error);

/* Removes every message that matches. */
ph_status ph_stream_purge(const ph_broker *broker, ph_stream stream, const char *filter,
                          ph_error *error);

/* Visits each subject that matches and has a message, until a visit fails. */
typedef ph_status ph_subject_visitor(void *context, const char *subject, ph_error *error);
ph_status ph_stream_visit(const ph_broker *broker, ph_stream stream, const char *filter,
                          ph_subject_visitor *visit, void *context, ph_error *error);

/* Returns false if the broker did not say. A queue that does not exist has none. */
bool ph_queue_has_items(bool *has_items, const ph_broker *broker, const char *queue);
/* Asks the other fronts, or every front, to take back some of their inputs. */
void ph_ask_for_room(const ph_broker *broker);

/* Waits up to `seconds` for a message from the consumer, and gives it to destroy, or gives null.
 * `subscription` starts as null. Destroy it once its messages have been acknowledged. */
natsMsg *ph_stream_fetch(natsSubscription **subscription, const ph_broker *broker, ph_stream stream,
                         const char *name, double seconds);

#endif
