/* runtime/data/record.h: how a fit's files were read, so that new files are read alike.
 *
 * The record is a list of texts, each a kind, a space and a value, which a fit's copy of its data keeps.
 * docs/data.md lists the kinds. Of two entries for one name, the later counts. */
#ifndef BMOD_RUNTIME_DATA_RECORD_H
#define BMOD_RUNTIME_DATA_RECORD_H

#include "runtime/data/loader.h"

/* Once the data are loaded. */
void record_reading(BmodData *data, const BmodDataRequest *request);

/* The value of an entry if it is of that kind, and for that name unless the name is NULL. Else NULL. */
const char *record_entry(const char *entry, const char *kind, const char *name);
/* That of the last such entry, or NULL. */
const char *record_value(const BmodData *data, const char *kind, const char *name);

/* How many rows the table had in its file, those that were dropped included. */
int64_t record_count_rows(const BmodData *data, const Table *table);

/* Before new files are read, and after the options that were given for them: adopts the fit's. */
bool record_apply(BmodData *data, const BmodDataRequest *request, BmodError *error);
/* After they are searched for a want that no option of this run names: applies the fit's --set. */
bool record_apply_setting(BmodData *data, Want *want, const BmodDataRequest *request, BmodError *error);

#endif
