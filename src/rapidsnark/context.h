/* The one context that all provers share, since rapidsnark's interface has no place to pass one.
 * It lives only while it is held, so an idle library has no threads and can be unloaded. */
#ifndef PH_RAPIDSNARK_CONTEXT_H
#define PH_RAPIDSNARK_CONTEXT_H

#include <proofhouse/proofhouse.h>

/* On failure `*context` is null. */
proofhouse_status ph_rs_context_hold(proofhouse_context **context, proofhouse_error *error);

/* Accepts null, and an inherited context. */
void ph_rs_context_release(proofhouse_context *context);

/* Whether a held context came through fork, which left its threads behind. It cannot do work. */
bool ph_rs_context_is_inherited(const proofhouse_context *context);

#endif
