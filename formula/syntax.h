/* formula/syntax.h: the text of a formula to a tree, by R's rules of precedence. The tree belongs to the
 * arena, and gives no operator a meaning: `+` joins terms in one place and adds numbers in another. */
#ifndef BMOD_FORMULA_SYNTAX_H
#define BMOD_FORMULA_SYNTAX_H

#include "support/diag.h"

/* With these limits, a walk over the tree may recurse. */
enum { FORMULA_MAX_NESTING = 50, FORMULA_MAX_NODES = 2000 };

typedef enum { NODE_NAME, NODE_NUMBER, NODE_TEXT, NODE_CALL, NODE_OPERATOR, NODE_PARENTHESES } NodeKind;

typedef struct Node Node;
typedef LIST(const Node *) Nodes;

struct Node {
    NodeKind kind;
    Span span;
    const char *text;    /* the name, text, function or operator */
    const char *label;   /* the whole, spaced as R prints it; nodes with one label mean the same */
    const char *keyword; /* of an argument such as `ref = "a"`, or NULL */
    double number;
    Nodes args;
};

/* Any one expression. NULL if an error was added to `diags`. */
const Node *formula_syntax(Arena *arena, const char *text, Diags *diags);

bool node_is_call(const Node *node, const char *function);
bool node_is_operator(const Node *node, const char *sign, int n_operands);
/* Of 2, -2 or 5/4, and NaN for anything else. */
double node_number(const Node *node);
/* False if the node is neither TRUE nor FALSE. */
bool node_truth(const Node *node, bool *truth);
const Node *node_bare(const Node *node); /* without its parentheses */

/* Any name is a column but TRUE, FALSE, pi and the dot, unless those are in backquotes. */
bool node_is_column(const Node *node);
const Node *node_of_column(Arena *arena, const char *header, Span span);
/* A model's names hold no line break. With a space in its place, a name still finds its header. */
const char *name_on_one_line(Arena *arena, const char *name);
/* Whether that argument is the A of gr(g, cov = A) or the M of car(M, g). */
bool node_is_matrix(const Node *call, int position);
/* Whether that argument is a switch, or names a matrix or a kind of contrast, and so is no column. */
bool node_is_setting(const Node *call, int position);
void node_list_columns(Arena *arena, const Node *node, Nodes *names);
bool node_uses(const Node *node, const char *name);

#endif
