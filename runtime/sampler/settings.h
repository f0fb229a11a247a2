/* runtime/sampler/settings.h: what a user may choose about one chain. */
#ifndef BMOD_RUNTIME_SAMPLER_SETTINGS_H
#define BMOD_RUNTIME_SAMPLER_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

/* In the order of the words of --metric. */
typedef enum { BMOD_METRIC_AUTO, BMOD_METRIC_DIAG, BMOD_METRIC_LOW_RANK, BMOD_METRIC_DENSE } BmodMetricKind;

enum { BMOD_DEPTH_LIMIT = 20, BMOD_THIN_LIMIT = 1000 };

typedef struct {
    int64_t n_draws;
    int64_t n_warmup; /* negative: chosen from the model */
    int64_t max_depth;
    double target_accept;
    BmodMetricKind metric;
    bool as_written; /* no automatic non-centring or bends */
    int64_t thin;    /* transitions for each draw; 0 stands for 1, and if it is negative each chain chooses */
    bool may_extend_warmup; /* n_warmup is only the least, since the user left it open */
    /* For CmdStan's command line. */
    double step;     /* the first, or 0 to find one */
    bool is_untuned; /* warm-up's iterations learn nothing, and keep that step */
    bool is_fixed;   /* the chain stays where it starts */
} BmodSamplerSettings;

#define BMOD_DEFAULT_TARGET_ACCEPT 0.85
enum { BMOD_DEFAULT_CHAINS = 4 };

static inline BmodSamplerSettings bmod_default_settings(void) {
    return (BmodSamplerSettings){.n_draws = 1000,
                                 .n_warmup = -1,
                                 .thin = -1,

                                 .max_depth = 10,
                                 .target_accept = BMOD_DEFAULT_TARGET_ACCEPT};
}

static inline int64_t bmod_least_thin(const BmodSamplerSettings *settings) {
    return settings->thin > 1 ? settings->thin : 1;
}

#endif
