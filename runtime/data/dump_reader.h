/* runtime/data/dump_reader.h: data in the format of R's dump() and rstan's stan_rdump(). */
#ifndef BMOD_RUNTIME_DATA_DUMP_READER_H
#define BMOD_RUNTIME_DATA_DUMP_READER_H

#include "runtime/data/inputs.h"

/* By its name. */
bool is_dump_file(const char *path);
bool inputs_read_dump(Inputs *inputs, FILE *in, const char *path, BmodError *error);

#endif
