#include "tests/compiler/random_program.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LOOPS = 3, MAX_DEPTH = 3 };

typedef struct {
    Arena *arena;
    unsigned short state[3];
    int n_names;
    /* The enclosing loops: each variable lies in 1:N or in 1:M. */
    const char *loop_names[MAX_LOOPS];
    char loop_sizes[MAX_LOOPS];
    int n_loops;
    bool is_pure; /* only local variables may change, as in a likelihood that is a plain sum over rows */
    const char *local;
} Generator;

static int below(Generator *g, int count) { return (int)(nrand48(g->state) % count); }

#define PICK(g, ...) ((const char *[]){__VA_ARGS__})[below(g, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static const char *expand(Generator *g, const char *pattern, int depth);

/* An index into 1:N or 1:M, or NULL. M is at least 1. */
static const char *index_into(Generator *g, char size) {
    int start = g->n_loops && below(g, 3) ? g->n_loops - 1 : below(g, MAX_LOOPS);
    for (int i = 0; i < MAX_LOOPS; i++) {
        int loop = (start + i) % MAX_LOOPS;
        if (loop >= g->n_loops) continue;
        const char *pattern = NULL;
        if (g->loop_sizes[loop] == size)
            pattern = size == 'N' ? PICK(g, "%s", "%s", "%s", "%s", "%s", "back[%s]", "max(%s - 1, 1)")
                                  : PICK(g, "%s", "%s", "%s", "min(%s + 1, M)");
        else if (size == 'M')
            pattern = PICK(g, "group[%s]", "group[%s]", "other[%s]");
        if (pattern) return arena_printf(g->arena, pattern, g->loop_names[loop]);
    }
    return size == 'M' ? PICK(g, "1", "M") : NULL;
}

static const char *with_indices(Generator *g, const char *pattern, const char *fallback) {
    return expand(g, strstr(pattern, "$n") && !index_into(g, 'N') ? fallback : pattern, 0);
}

static const char *scalar(Generator *g, int depth) {
    if (depth <= 0 || below(g, 5) == 0) {
        if (g->local && below(g, 3) == 0) return g->local;
        return with_indices(g,
                            PICK(g, "s", "t", "mu", "sigma", "0.5", "a[$n]", "u[$n]", "x[$n]", "x[$n]",
                                 "flag[$n]", "X[$n, $m]", "W[$n, $m]", "b[$m]", "b[$m]", "v[$m]", "pair[1]",
                                 "pair[2]", "rows_[$n][$m]"),
                            "b[$m]");
    }
    return expand(g,
                  PICK(g, "($s + $s)", "($s + $s)", "($s - $s)", "($s * $s)", "($s * $s)", "tanh($s)",
                       "inv_logit($s)", "log1p_exp($s)", "exp(-square($s))", "($s / (1 + square($s)))",
                       "log(2 + sin($s))", "sqrt(1 + square($s))", "($c ? $s : $s)", "log_sum_exp($s, $s)",
                       "lgamma(1 + inv_logit($s))", "0.1 * sum($N)", "0.1 * dot_product($M, $M)",
                       "log_sum_exp($M)", "clamp($s)", "first_above($M, $s)", "power($s, 2)",
                       "tanh(0.01 * target())", "pow(1 + square($s), tanh($s))",
                       "log((1 + square($s)) / exp(tanh($s)))", "log1m_exp(-1 - square($s))", "atan($s)"),
                  depth - 1);
}

static const char *vector(Generator *g, char size, int depth) {
    if (depth <= 0 || below(g, 4) == 0)
        return size == 'N'
                   ? expand(g, PICK(g, "a", "u", "u", "x", "b[group]", "v[other]", "u[back]", "W[:, $m]"), 0)
                   : with_indices(g, PICK(g, "b", "v", "v", "X[$n]'", "W[$n]'", "rows_[$n]"), "b");
    const char *patterns[] = {
        "($? + $?)", "($? - $s)",      "($s * $?)",  "($? .* $?)",
        "tanh($?)",  "($c ? $? : $?)", "squash($?)", size == 'N' ? "(X * $M / M)" : "(W' * $N / (N + 1))"};
    char *pattern = arena_printf(g->arena, "%s", patterns[below(g, COUNT_OF(patterns))]);
    for (char *at = pattern; (at = strstr(at, "$?"));) at[1] = size;
    return expand(g, pattern, depth - 1);
}

static const char *condition(Generator *g, int depth) {
    if (depth > 0 && below(g, 4) == 0)
        return expand(g, PICK(g, "($c && $c)", "($c || $c)", "!($c)"), depth - 1);
    if (below(g, 2))
        return with_indices(g, PICK(g, "flag[$n]", "x[$n] > 0", "N > 5", "$m == 1", "$n > 2"), "M > 2");
    return expand(g, "$s > 0.123", depth > 0);
}

static const char *statement(Generator *g, int depth);

static const char *block(Generator *g, int depth) {
    const char *outer = g->local, *text = "{\n";
    if (below(g, 2)) {
        const char *name = arena_printf(g->arena, "local%d", g->n_names++);
        text = arena_printf(g->arena, "{\nreal %s = %s;\n", name, scalar(g, 1));
        g->local = name;
    }
    for (int i = 1 + below(g, 3); i > 0; i--)
        text = arena_printf(g->arena, "%s%s\n", text, statement(g, depth));
    g->local = outer;
    return arena_printf(g->arena, "%s}", text);
}

static const char *loop(Generator *g, int depth) {
    char size = below(g, 3) ? 'N' : 'M';
    const char *name = arena_printf(g->arena, "i%d", g->n_names++), *inner_end = index_into(g, size),
               *outer_local = g->local;
    const char *whole = size == 'N' ? "N" : "M", *first = below(g, 5) ? "1" : "2",
               *last = inner_end && below(g, 4) == 0 ? inner_end : whole;
    bool was_pure = g->is_pure;
    if (!was_pure && below(g, 2)) g->is_pure = true, g->local = NULL;
    g->loop_names[g->n_loops] = name;
    g->loop_sizes[g->n_loops++] = size;
    const char *body = block(g, depth);
    g->n_loops--;
    g->is_pure = was_pure;
    g->local = outer_local;
    if (below(g, 8) == 0 && !strstr(body, "continue"))
        return arena_printf(g->arena, "{ int %s = %s; while (%s <= %s) { %s %s += 1; } target += 0.1 * %s; }",
                            name, first, name, last, body, name, name);
    if (below(g, 8)) return arena_printf(g->arena, "for (%s in %s:%s) %s", name, first, last, body);
    return arena_printf(g->arena, "{ int %s = 0; while (%s < %s) { %s += 1; %s } }", name, name, last, name,
                        body);
}

static const char *statement(Generator *g, int depth) {
    int choice = below(g, 12);
    if (depth > 0 && choice < (g->n_loops ? 2 : 5) && g->n_loops < MAX_LOOPS) return loop(g, depth - 1);
    if (depth > 0 && choice == 5) return expand(g, PICK(g, "if ($c) $b", "if ($c) $b else $b"), depth - 1);
    if (g->n_loops && choice == 6 && below(g, 2))
        return expand(g, PICK(g, "if ($c) break;", "if ($c) continue;", "if ($c) continue;"), 1);
    if (g->local && below(g, 4) == 0)
        return arena_printf(g->arena, PICK(g, "%s = tanh(%s);", "%s += tanh(%s);", "%s *= tanh(%s);"),
                            g->local, scalar(g, 2));
    const char *pattern = NULL;
    if (g->is_pure || below(g, 3) == 0)
        pattern =
            PICK(g, "target += $s;", "target += $s;", "target += -0.1 * square($s);",
                 "x[$n] ~ normal($s, sigma);", "x[$n] ~ normal(b[$m] + mu * flag[$n], sigma);",
                 "flag[$n] ~ bernoulli_logit($s);", "x ~ normal($N, sigma);", "flag ~ bernoulli_logit($N);",
                 "group ~ poisson_log(tanh($N));", "target += $M;", "x ~ normal(X * b + mu, 1 + square(x));",
                 "group[$n] ~ neg_binomial_2_log(tanh($s), sigma);", "x[$n] ~ normal($s, exp(tanh($s)));",
                 "if (flag[$n]) target += tanh($s); else target += -square($s);");
    else
        pattern =
            PICK(g, "s = tanh($s);", "t += 0.1 * tanh($s);", "u[$n] = tanh($s);", "u[$n] += 0.1 * tanh($s);",
                 "v[$m] = tanh($s);", "v[$m] += 0.1 * tanh($s);", "W[$n, $m] = tanh($s);", "u = tanh($N);",
                 "v = tanh($M);", "u += 0.1 * tanh($N);", "u[back] = u;",
                 "for (k in 2:N) u[k] = tanh(u[k - 1] * $s + u[k]);", "v = tanh(cumulative_sum($M));",
                 "for (k in 2:N) u[k] = tanh($s) * (u[k - 1] - x[k]) + tanh($s);",
                 "for (k in 1:N) { t = flag[k] ? t : 0.5 * t + a[k]; x[k] ~ normal(t, sigma); }",
                 "for (k in 1:N) t = log_sum_exp(t + tanh($s), a[k]) - 0.7;",
                 ("for (k in 1:N) { vector[M] w; for (j in 1:M) { w[j] = log_sum_exp(v + j * b / M); if "
                  "(flag[k]) w[j] += X[k, j] * mu; } v = w - log_sum_exp(w); }"),
                 "for (k in 2:N) u[k] = sqrt(1 + 0.5 * square(u[k - 1]) + square(a[k]));",
                 "target += -0.1 * dot_self(u[2:N] - u[1:(N - 1)]);",
                 "{ matrix[N, M] C = W; W[$n, $m] = tanh($s); t += 0.1 * tanh(sum(C .* W)); }",
                 ("{ matrix[M, M] C = add_diag(crossprod(W), 1); matrix[M, M] L = cholesky_decompose(C); "
                  "C[1, 1] = s; v = tanh(mdivide_left_tri_low(L, $M) + C[1]'); }"),
                 "v[group] = tanh($N);", "u[2:N] = u[1:(N - 1)];", "u[1:(N - 1)] = 0.5 * u[2:N];",
                 "W[$n] = tanh($M)';", "W[:, $m] = u;", "pair[1] = tanh($s);", "pair = {pair[2], tanh($s)};");
    return expand(g, strstr(pattern, "$n") && !index_into(g, 'N') ? "target += $s;" : pattern, 2);
}

/* $s a scalar, $N and $M vectors, $n and $m indices, $c a condition, $b a block. */
static const char *expand(Generator *g, const char *pattern, int depth) {
    const char *hole = strchr(pattern, '$'), *filling = NULL;
    if (!hole) return pattern;
    switch (hole[1]) {
    case 's': filling = scalar(g, depth); break;
    case 'c': filling = condition(g, depth); break;
    case 'b': filling = block(g, depth); break;
    case 'n': filling = index_into(g, 'N'); break;
    case 'm': filling = index_into(g, 'M'); break;
    default: filling = vector(g, hole[1], depth);
    }
    return arena_printf(g->arena, "%.*s%s%s", (int)(hole - pattern), pattern, filling,
                        expand(g, hole + 2, depth));
}

static Generator new_generator(Arena *arena, unsigned seed) {
    Generator g = {
        .arena = arena,
        .state = {(unsigned short)seed, (unsigned short)(seed * 40503U >> 3), (unsigned short)(seed >> 16)}};
    for (int i = 0; i < 4; i++) below(&g, 2);
    return g;
}

const char *random_program(Arena *arena, unsigned seed) {
    Generator g = new_generator(arena, seed);
    const char *body = "";
    for (int i = 1 + below(&g, 5); i > 0; i--)
        body = arena_printf(arena, "%s%s\n", body, statement(&g, MAX_DEPTH));
    return arena_printf(
        arena,
        "functions {\n"
        "  real clamp(real z) { if (z > 0.77) return 0.77; if (z < -0.77) return -0.77; return z; }\n"
        "  real first_above(vector z, real level) { for (e in z) if (e > level + 0.123) return e; return "
        "level; }\n"
        "  real power(real z, int k) { return k == 0 ? 1 : tanh(z) * power(z, k - 1); }\n"
        "  vector squash(vector z) { if (size(z) < 2) return z; return z / (1 + square(z[2])); }\n"
        "}\n"
        "data {\n"
        "  int N; int M; vector[N] x; matrix[N, M] X; array[N] vector[M] rows_;\n"
        "  array[N] int flag; array[N] int group; array[N] int other; array[N] int back;\n"
        "}\n"
        "parameters { real mu; real<lower=0> sigma; vector[N] a; vector<lower=-1, upper=1>[M] b; }\n"
        "model {\n"
        "real s = mu; real t = 0.25; array[2] real pair = {mu, 1.5};\n"
        "vector[N] u = %s; vector[M] v = %s; matrix[N, M] W = %s;\n"
        "%s%s}\n",
        PICK(&g, "a", "x", "a .* x"), PICK(&g, "b", "rep_vector(0.5, M)"), PICK(&g, "X", "X * mu"), body,
        PICK(&g, "", "target += s + t + pair[1] * pair[2] + dot_self(u) + dot_self(v) + sum(W .* X);\n",
             "x ~ normal(u, sigma);\n"));
}

/* Values come from few choices, so that rows repeat. */
static const char *random_array(Generator *g, int count, int first, int choices, double step) {
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = arena_printf(g->arena, "%s%s%g", text, i ? "," : "", step * (first + below(g, choices)));
    return arena_printf(g->arena, "[%s]", text);
}

const char *random_data(Arena *arena, unsigned seed) {
    Generator g = new_generator(arena, seed);
    int n = below(&g, 18), m = 1 + below(&g, below(&g, 2) ? 3 : 17), choices = below(&g, 2) ? 2 : 9;
    const char *text =
        arena_printf(arena, "{\"N\": %d, \"M\": %d, \"x\": %s", n, m, random_array(&g, n, -1, choices, 0.3));
    const char *matrices[] = {"X", "rows_"}, *names[] = {"flag", "group", "other", "back"};
    for (int k = 0; k < COUNT_OF(matrices); k++) {
        text = arena_printf(arena, "%s, \"%s\": [", text, matrices[k]);
        for (int i = 0; i < n; i++)
            text = arena_printf(arena, "%s%s%s", text, i ? "," : "", random_array(&g, m, -1, choices, 0.2));
        text = arena_printf(arena, "%s]", text);
    }
    int counts[] = {2, m, m, n};
    for (int k = 0; k < COUNT_OF(names); k++)
        text =
            arena_printf(arena, "%s, \"%s\": %s", text, names[k], random_array(&g, n, k > 0, counts[k], 1));
    return arena_printf(arena, "%s}", text);
}
