# Cancels make's own yacc rule, which would try to remake parser/parser.c whenever parser.y is newer.
%.c: %.y
