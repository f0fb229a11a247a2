/* tests/library/table.h: tables of scalar functions' values, and models that evaluate them.
 *
 * A line is a name, arguments, a mark and values; `#` starts a comment. An argument written with only digits
 * is an int. The marks are =  check the values, and the partials against finite differences ~  the same, and
 * also the generator with these parameters :  check only the values, as the point is on an edge !  the call
 * must be rejected ?  the same, but only by the density, since a CDF takes any variate */
#ifndef BMOD_TESTS_LIBRARY_TABLE_H
#define BMOD_TESTS_LIBRARY_TABLE_H

#include "sema/checker.h"
#include "tests/support/model.h"

#define TEXT(...) arena_printf(test_arena(), __VA_ARGS__)

enum { MAX_ARGS = 9, MAX_VALUES = 4 };

typedef struct {
    const char *line;
    double args[MAX_ARGS], values[MAX_VALUES];
    char mark;
} Row;

/* The rows with one name and signature. */
typedef struct {
    const char *name;
    char types[MAX_ARGS + 1]; /* 'i' or 'r' for each argument */
    LIST(Row) rows;
} Group;

typedef LIST(Group) Table;

Table table_read(const char *path);
const Group *table_find(Table table, const char *name, const char *types);

/* A function to hold to one column of a group's values. */
typedef struct {
    const char *function;
    const Group *group;
    int column;
    double floor; /* errors are relative to the larger of this and the value */
} Call;

/* A model that adds `weight * call` over N_SLOTS slots, in a loop for each call. Arguments and weights are
 * all parameters, so the gradient holds each slot's value and partials. `generated` is its last block, in
 * which the first call's arguments are as `table_arguments` spells them. */
enum { N_SLOTS = 37 };
const char *table_source(const Call *calls, int n_calls, const char *generated);
const char *table_arguments(const Group *group, int call, int first);
TestModel *table_model(const char *source, const char *disabled);

/* Checks every row, printing each fault. Returns their count. */
int table_check(TestModel *model, const Call *calls, int n_calls, double tolerance);
/* A point with `row` in each slot of each call, or if that is NULL with their rows in turn. */
double *table_point_at(const TestModel *model, const Call *calls, int n_calls, const Row *row);

/* Every definition that a model's checker knows. */
DefinitionList library_definitions(const TypedModel *model);
/* As in Group, or NULL if the function takes or gives anything but scalars. */
const char *scalar_types(const Function *function);

#endif
