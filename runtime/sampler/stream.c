#include "runtime/sampler/stream.h"

#include "support/file_view.h"

void bmod_exchange_words(BmodStateStream *stream, void *words, int64_t count) {
    if (stream->failed || !count) return;
    const size_t n_done = stream->is_reading ? fread(words, sizeof(int64_t), (size_t)count, stream->file)
                                             : fwrite(words, sizeof(int64_t), (size_t)count, stream->file);
    stream->failed = n_done != (size_t)count;
    stream->checksum = checksum_add(stream->checksum, words, n_done * sizeof(int64_t));
}

int64_t bmod_exchange_integer(BmodStateStream *stream, int64_t value, int64_t low, int64_t high) {
    bmod_exchange_words(stream, &value, 1);
    if (value >= low && value <= high) return value;
    stream->failed = true;
    return low;
}

void bmod_exchange_marker(BmodStateStream *stream, int64_t marker) {
    bmod_exchange_integer(stream, marker, marker, marker);
}
