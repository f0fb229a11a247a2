/* runtime/data/json_events.h: JSON as a stream of events, so that large arrays need no tree. Accepts the
 * bare NaN, Inf and Infinity that Stan does. */
#ifndef BMOD_RUNTIME_DATA_JSON_EVENTS_H
#define BMOD_RUNTIME_DATA_JSON_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    EVENT_NULL,
    EVENT_NUMBER, /* also true and false, as "1" and "0" */
    EVENT_STRING,
    EVENT_KEY,
    EVENT_OPEN_ARRAY,
    EVENT_CLOSE_ARRAY,
    EVENT_OPEN_OBJECT,
    EVENT_CLOSE_OBJECT,
} JsonEvent;

/* Returns false to stop. */
typedef bool JsonListener(void *state, JsonEvent event, const char *text, size_t length);

/* NULL, or what is wrong at byte `*offset`. */
const char *json_events(FILE *in, JsonListener *listener, void *state, size_t *offset);

#ifdef __cplusplus
}
#endif

#endif
