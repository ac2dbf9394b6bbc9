/* The farm's three JetStream streams, and their consumers.
 *
 * PH_UNREACHABLE means that a request to the broker failed, and PH_NO_SPACE that it is full. */
#ifndef PH_FARM_STREAMS_H
#define PH_FARM_STREAMS_H

#include "farm/broker.h"

typedef enum { PH_WORK_STREAM, PH_PAYLOAD_STREAM, PH_RESULT_STREAM } ph_stream;

/* Creates the streams, a consumer for each priority and one for this front's results, or updates
 * them to match the settings. */
ph_status ph_declare_streams(const ph_broker *broker, const char *front, ph_error *error);

/* For a front whose job store ends with its process. */
void ph_delete_front_consumer(const ph_broker *broker, const char *front);

/* The most bytes that one stored message may hold. */
size_t ph_largest_message(const ph_broker *broker);

/* Returns once the broker has stored the message. */
ph_status ph_stream_add(const ph_broker *broker, const char *subject, ph_text body,
                        ph_error *error);

/* The same, but it leaves things as they are if the subject has a message already. */
ph_status ph_stream_add_once(const ph_broker *broker, const char *subject, ph_text body,
                             ph_error *error);

/* The subject's last message, to destroy, or null if it has none. */
ph_status ph_stream_get(natsMsg **message, const ph_broker *broker, ph_stream stream,
                        const char *subject, ph_error *error);

/* Removes the subject's last message, if any. */
ph_status ph_stream_delete(const ph_broker *broker, ph_stream stream, const char *subject,
                           ph_error *error);

/* Removes every message of the payload stream that matches. */
ph_status ph_delete_chunks(const ph_broker *broker, const char *filter, ph_error *error);

/* Visits each subject that matches and has a message, until a visit fails. */
typedef ph_status ph_subject_visitor(void *context, const char *subject, ph_error *error);
ph_status ph_stream_visit(const ph_broker *broker, ph_stream stream, const char *filter,
                          ph_subject_visitor *visit, void *context, ph_error *error);

/* A message from the work stream. No other worker gets it while its heartbeats continue. */
typedef struct {
    natsMsg *message;
    bool is_redelivery;
} ph_delivery;

/* Takes one work item of that priority, if there is one now. The caller destroys its message. */
bool ph_pull_work(ph_delivery *delivery, const ph_broker *broker, ph_priority priority);

/* Only idle workers subscribe to this subject, FARM.bell. ph_wake_workers tells them to pull now.
 */
ph_subject ph_wake_subject(const ph_broker *broker);
void ph_wake_workers(const ph_broker *broker);

/* Makes the broker count a priority's waiting work items again. nats-server 2.9 miscounts after a
 * deletion, and then leaves a pull unanswered. */
void ph_recount_work(const ph_broker *broker, ph_priority priority);

/* These settle a delivered message, or say that it is in progress. If one is lost, JetStream
 * delivers the message again. */
void ph_acknowledge(const ph_broker *broker, const char *reply);
void ph_request_redelivery(const ph_broker *broker, const char *reply, double delay);
void ph_report_progress(const ph_broker *broker, const char *reply);

#endif
