#include "assay/profile/call_tree.h"

#include "assay/support/alloc.h"
#include "assay/support/fields.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

as_call *as_call_tree_create(void)
{
    as_call *root = as_allocate(1, sizeof *root);
    root->name = as_copy("all");
    return root;
}

void as_call_tree_free(as_call *root)
{
    for (as_call *call = root; call;) {
        as_call *callee = call->first_callee;
        if (callee) {
            call->first_callee = callee->next;
            call = callee;
            continue;
        }
        as_call *caller = call->caller;
        free(call->name);
        free(call);
        call = caller;
    }
}

as_call *as_callee(as_call *caller, const char *name)
{
    as_call **link = &caller->first_callee;
    while (*link && strcmp((*link)->name, name) < 0)
        link = &(*link)->next;
    if (*link && strcmp((*link)->name, name) == 0)
        return *link;
    as_call *added = as_allocate(1, sizeof *added);
    *added = (as_call){
        .name = as_copy(name), .depth = caller->depth + 1, .caller = caller, .next = *link};
    *link = added;
    return added;
}

as_call *as_next_call(const as_call *call)
{
    if (call->first_callee)
        return call->first_callee;
    while (call && !call->next)
        call = call->caller;
    return call ? call->next : NULL;
}

static size_t count_calls(const as_call *root, as_arm_id arm, double fewest_samples)
{
    size_t count = 0;
    for (const as_call *call = as_next_call(root); call; call = as_next_call(call))
        count += call->samples[arm] >= fewest_samples;
    return count;
}

/* No call outweighs its caller, so those that are kept still form a tree. */
json_t *as_call_tree_encode(const as_call *root, as_arm_id arm)
{
    double fewest = 1;
    while (count_calls(root, arm, fewest) > AS_MOST_STORED_CALLS)
        fewest = ceil(1.25 * fewest);
    json_t *calls = json_array();
    for (const as_call *call = as_next_call(root); call; call = as_next_call(call)) {
        if (call->samples[arm] >= fewest)
            json_array_append_new(calls, json_pack("[IIo]", (json_int_t)call->depth,
                                                   (json_int_t)call->samples[arm],
                                                   ph_json_text(call->name)));
    }
    return calls;
}

void as_call_tree_merge(as_call *root, as_arm_id arm, const json_t *calls)
{
    as_call *last = root;
    for (size_t i = 0; i < json_array_size(calls) && i < AS_MOST_STORED_CALLS; i++) {
        const json_t *entry = json_array_get(calls, i);
        const double depth = as_number_at(entry, 0);
        const double samples = as_number_at(entry, 1);
        const char *name = as_list_text(entry, 2);
        const bool is_placed =
            depth >= 1 && depth <= (double)last->depth + 1 && depth <= AS_DEEPEST_STACK;
        if (!name || !is_placed || !(samples > 0))
            return;
        while (last->caller && (double)last->depth >= depth)
            last = last->caller;
        last = as_callee(last, name);
        last->samples[arm] += samples;
    }
}
