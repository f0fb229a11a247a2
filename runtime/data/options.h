/* runtime/data/options.h: where data are, and how to read them, as a user gave it and a fit records it. */
#ifndef BMOD_RUNTIME_DATA_OPTIONS_H
#define BMOD_RUNTIME_DATA_OPTIONS_H

#include "runtime/data/data.h"
#include "support/words.h"

typedef struct {
    BmodWords paths; /* the caller sets these from its operands */
    LIST(BmodSource) sources;
    BmodWords settings, bindings, missing_codes;
    const char *encoding;
    enum { BMOD_DECIMAL_AUTO, BMOD_DECIMAL_POINT, BMOD_DECIMAL_COMMA } decimal;
    bool drop_missing;
    bool omits_outcomes; /* for --prior */
} BmodDataOptions;

BmodDataRequest bmod_data_request(const BmodDataOptions *options);

#endif
