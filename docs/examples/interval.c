/* Fits a line to eight points, and prints an interval for its slope. */
#include <bmod.h>
#include <stdio.h>

static const char model[] = "y ~ normal(a + b * x, sigma);"
                            "a ~ normal(0, 10);"
                            "b ~ normal(0, 10);"
                            "sigma ~ exponential(1);";

int main(void) {
    const double x[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const double y[] = {2.9, 5.2, 6.8, 9.1, 11.2, 12.7, 15.1, 17.0};
    const BmodValues columns[] = {{"x", .reals = x}, {"y", .reals = y}};
    const BmodSource table = {.values = columns, .n_values = 2, .is_table = true, .n_rows = 8};
    const BmodProblem problem = {model, .data = {.sources = &table, .n_sources = 1}};
    const BmodSummaryOptions slope = {.variables = (const char *[]){"b", NULL}};

    BmodError error;
    const BmodProgram *program = bmod_compile(&problem, &error);
    const BmodFit *fit = program ? bmod_sample(program, NULL, &error) : NULL;
    const BmodSummaryAnswer *summary = fit ? bmod_summary(fit, &slope, &error) : NULL;
    if (summary) {
        printf("b is from %.1f to %.1f\n", summary->rows[0].lower, summary->rows[0].upper);
        for (BmodTexts text = summary->warnings; *text; text++) fprintf(stderr, "%s\n", *text);
    } else {
        fprintf(stderr, "%s\n", error.text);
    }
    const int status = summary ? 0 : 1;
    bmod_free(summary);
    bmod_close(fit);
    bmod_free(program);
    return status;
}
