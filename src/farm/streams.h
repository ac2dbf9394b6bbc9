/* The farm's three JetStream streams, and their consumers.
 *
 * PH_IO_ERROR means that the broker could not be reached, and PH_NO_MEMORY that it has no room. */
#ifndef PH_FARM_STREAMS_H
#define PH_FARM_STREAMS_H

#include "farm/link.h"

typedef enum { PH_WORK_STREAM, PH_PAYLOAD_STREAM, PH_RESULT_STREAM } ph_stream;

/* Creates the streams, a consumer for each priority and one for this front's results, or brings
 * them into line with the settings. */
ph_status ph_declare_streams(const ph_link *link, const char *front, ph_error *error);

/* For a front that will never come back. */
void ph_retire_front(const ph_link *link, const char *front);

/* The most bytes that one stored message may hold. */
size_t ph_message_room(const ph_link *link);

/* Returns once the broker has stored the message. */
ph_status ph_stream_add(const ph_link *link, const char *subject, ph_text body, ph_error *error);

/* The same, but it leaves things as they are if the subject has a message already. */
ph_status ph_stream_add_once(const ph_link *link, const char *subject, ph_text body,
                             ph_error *error);

/* The subject's last message, to destroy, or null if it has none. */
ph_status ph_stream_get(natsMsg **message, const ph_link *link, ph_stream stream,
                        const char *subject, ph_error *error);

/* Removes the subject's last message, if any. */
ph_status ph_stream_delete(const ph_link *link, ph_stream stream, const char *subject,
                           ph_error *error);

/* Removes every message that matches. Not for the work stream: in nats-server 2.9 a purge also
 * moves the stream's consumers. */
ph_status ph_stream_purge(const ph_link *link, ph_stream stream, const char *filter,
                          ph_error *error);

/* Visits each subject that matches and has a message, until a visit fails. */
typedef ph_status ph_subject_visitor(void *context, const char *subject, ph_error *error);
ph_status ph_stream_visit(const ph_link *link, ph_stream stream, const char *filter,
                          ph_subject_visitor *visit, void *context, ph_error *error);

/* A message from the work stream, which is its receiver's until it is settled. */
typedef struct {
    natsMsg *message;
    bool is_repeat;
} ph_delivery;

/* Takes one reference of that priority, if there is one now. Destroy its message. */
bool ph_pull_work(ph_delivery *delivery, const ph_link *link, ph_priority priority);

/* Idle workers listen here. An empty message with no reply tells them to pull now. */
ph_subject ph_bell_subject(const ph_link *link);
void ph_ring_for_workers(const ph_link *link);

/* Makes the broker count a priority's waiting references afresh. nats-server 2.9 miscounts after a
 * deletion, and then leaves a pull unanswered. */
void ph_recount_work(const ph_link *link, ph_priority priority);

/* These settle a delivered message, or say that it is in progress. If one is lost, JetStream
 * delivers the message again. */
void ph_acknowledge(const ph_link *link, const char *reply);
void ph_hand_back(const ph_link *link, const char *reply, double delay);
void ph_report_progress(const ph_link *link, const char *reply);

#endif
