/* codegen/emit_c.h: the final IR as one C file that includes nothing. It uses the vector extensions of GCC
 * and Clang, and defines `bmod_model`. */
#ifndef BMOD_CODEGEN_EMIT_C_H
#define BMOD_CODEGEN_EMIT_C_H

#include "codegen/target.h"
#include "ir/ir.h"

void emit_c(const IrModule *module, const Target *target, FILE *out);
/* c_prelude.c: what that file starts with. */
void emit_c_prelude(int lanes, const Target *target, FILE *out);

#endif
