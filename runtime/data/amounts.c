#include "runtime/data/amounts.h"

#include "runtime/data/cells.h"

#include <ctype.h>

enum { LONGEST_FIGURE = 40, LONGEST_UNIT = 16 };

/* What is left of the text. */
typedef struct {
    const char *at, *end;
} Rest;

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static void skip_blanks(Rest *rest) {
    size_t length = (size_t)(rest->end - rest->at);
    cell_trim(&rest->at, &length);
    rest->end = rest->at + length;
}

/* `choices` each end in '|'. */
static bool take_any(Rest *rest, const char *choices) {
    for (size_t length = 0; (length = strcspn(choices, "|")); choices += length + 1) {
        if (length > (size_t)(rest->end - rest->at) || memcmp(rest->at, choices, length)) continue;
        rest->at += length;
        return true;
    }
    return false;
}

/* A minus, or the brackets in which accountants write one. */
static bool take_minus(Rest *rest, Amount *amount) {
    const bool is_bracketed = rest->end - rest->at > 2 && *rest->at == '(' && rest->end[-1] == ')';
    if (is_bracketed) *rest = (Rest){rest->at + 1, rest->end - 1};
    amount->is_bracketed |= is_bracketed;
    const bool is_negative = is_bracketed || (!take_any(rest, "+|") && take_any(rest, "-|−|"));
    skip_blanks(rest);
    return is_negative;
}

/* €, US$ or EUR. */
static bool take_currency(Arena *arena, Rest *rest, Amount *amount) {
    Rest after = *rest;
    if (!take_any(&after, "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|")) {
        while (after.at < after.end && after.at - rest->at < 2 && isupper((unsigned char)*after.at))
            after.at++;
        if (after.at == after.end || !character_is_currency(text_next_character(&after.at, after.end)))
            return false;
    }
    amount->kind = UNIT_CURRENCY;
    amount->unit = arena_strndup(arena, rest->at, (size_t)(after.at - rest->at));
    *rest = after;
    skip_blanks(rest);
    return true;
}

/* Digits and the marks between them, with an apostrophe for each mark that can only separate thousands. */
static void take_figure(Rest *rest, char figure[LONGEST_FIGURE + 1]) {
    int length = 0;
    while (rest->at < rest->end && length < LONGEST_FIGURE) {
        Rest after = *rest;
        char mark = '\'';
        if (!take_any(&after, "'|’| |\u00a0|\u2009|\u202f|")) mark = *after.at++;
        if (!is_digit(mark) && !(strchr(".,'", mark) && after.at < after.end && is_digit(*after.at))) break;
        figure[length++] = mark;
        *rest = after;
    }
    figure[length] = 0;
}

/* Groups have three digits, but the first may have fewer, and in India all before the last have two. */
static bool is_grouped(const char *figure, const char *end) {
    const char *at = figure + strspn(figure, "0123456789");
    if (at >= end) return true;
    if (at == figure || at - figure > 3 || *figure == '0') return false;
    for (const char separator = *at; at < end;) {
        const size_t size = strspn(at + 1, "0123456789");
        if (*at != separator) return false;
        at += size + 1;
        if (size != 3 && !(size == 2 && separator == ',' && at < end)) return false;
    }
    return true;
}

static double figure_value(const char *figure, char decimal, const char *exponent) {
    const char *mark = strchrnul(figure, decimal);
    if (!is_grouped(figure, mark) || (*mark && mark[1 + strspn(mark + 1, "0123456789")])) return NAN;
    char plain[LONGEST_FIGURE + sizeof "e-2"], *end = plain;
    for (const char *at = figure; *at; at++)
        if (is_digit(*at) || at == mark) *end++ = at == mark ? '.' : *at;
    double value = NAN;
    return number_parse(plain, (size_t)(stpcpy(end, exponent) - plain), &value) ? value : NAN;
}

/* One word, such as kg, °C or kg/m2. The ends of 1st, 3B and 1990s make labels instead. */
static bool is_measure(const char *word, const char *figure, bool is_attached) {
    const size_t length = strlen(word), before_digit = strcspn(word, "0123456789");
    if (length > LONGEST_UNIT || strchr(word, ' ') || (!isalpha((unsigned char)*word) && !(*word & 0x80)))
        return false;
    if (before_digit < length - (strchr(word, '/') != NULL)) return false;
    if (!is_attached) return true;
    if (length == 1)
        return *word == 's' ? strchr(figure, 0)[-1] != '0' : strchr("gmhdylLkKMx", *word) != NULL;
    return length > 2 || !take_any(&(Rest){word, word + length}, "st|nd|rd|th|º|ª|");
}

static bool take_unit(Arena *arena, Rest *rest, const char *figure, Amount *amount) {
    const char *after_figure = rest->at;
    skip_blanks(rest);
    if (rest->at == rest->end) return true;
    if (amount->kind) return false;
    if (take_currency(arena, rest, amount)) return rest->at == rest->end;
    const size_t length = (size_t)(rest->end - rest->at);
    char *word = arena_strndup(arena, rest->at, length);
    amount->kind = strcmp(word, "%") ? UNIT_MEASURE : UNIT_PERCENT;
    amount->unit = word;
    if (amount->kind == UNIT_MEASURE && !is_measure(word, figure, rest->at == after_figure)) return false;
    if (length > 2 && word[length - 1] == 's' && word[length - 2] != '/') word[length - 1] = 0;
    return true;
}

/* A spreadsheet's accounting format shows 0 as a dash beside the currency: "$ -" or "- €". */
static bool is_accounting_zero(Rest rest, bool has_dash, const Amount *amount) {
    return has_dash && amount->kind == UNIT_CURRENCY && rest.at == rest.end && !amount->is_bracketed &&
           !amount->is_bound;
}

bool amount_parse(Arena *arena, const char *text, Amount *amount) {
    Rest rest = {text, strchr(text, 0)};
    *amount = (Amount){.unit = "", .is_bound = take_any(&rest, "<=|>=|<|>|≤|≥|")};
    skip_blanks(&rest);
    bool is_negative = take_minus(&rest, amount);
    if (take_currency(arena, &rest, amount) && !is_negative) is_negative = take_minus(&rest, amount);
    if (is_accounting_zero(rest, is_negative, amount)) return true;
    char figure[LONGEST_FIGURE + 1];
    take_figure(&rest, figure);
    if (!*figure || !take_unit(arena, &rest, figure, amount)) return false;
    const char *exponent = amount->kind == UNIT_PERCENT ? "e-2" : "";
    amount->with_point = (is_negative ? -1 : 1) * figure_value(figure, '.', exponent);
    amount->with_comma = (is_negative ? -1 : 1) * figure_value(figure, ',', exponent);
    amount->has_marks = strpbrk(figure, ".,'");
    return !isnan(amount->with_point) || !isnan(amount->with_comma);
}
