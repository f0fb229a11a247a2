#include "runtime/data/options.h"

BmodDataRequest bmod_data_request(const BmodDataOptions *options) {
    static const char marks[] = {[BMOD_DECIMAL_POINT] = '.', [BMOD_DECIMAL_COMMA] = ','};
    return (BmodDataRequest){.paths = options->paths.items,
                             .n_paths = options->paths.count,
                             .sources = options->sources.items,
                             .n_sources = options->sources.count,
                             .settings = options->settings.items,
                             .n_settings = options->settings.count,
                             .bindings = options->bindings.items,
                             .n_bindings = options->bindings.count,
                             .encoding = options->encoding,
                             .missing_codes = options->missing_codes.items,
                             .n_missing_codes = options->missing_codes.count,
                             .decimal_mark = marks[options->decimal],
                             .drop_missing = options->drop_missing,
                             .omits_outcomes = options->omits_outcomes};
}
