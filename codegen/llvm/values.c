#include "codegen/llvm/values.h"

#include <string.h>

LLVMTypeRef llvm_type(const Emitter *e, IrType type, bool is_vector) {
    LLVMTypeRef scalars[] = {LLVMVoidTypeInContext(e->context), LLVMInt1TypeInContext(e->context), e->i64,
                             e->real, e->pointer};
    return is_vector ? LLVMVectorType(scalars[type], (unsigned)e->module->lanes) : scalars[type];
}

LLVMValueRef llvm_int(const Emitter *e, int64_t value) {
    return LLVMConstInt(e->i64, (unsigned long long)value, true);
}

LLVMValueRef llvm_global(const Emitter *e, LLVMValueRef content, const char *name) {
    LLVMValueRef global = LLVMAddGlobal(e->llvm, LLVMTypeOf(content), name);
    LLVMSetInitializer(global, content);
    LLVMSetGlobalConstant(global, true);
    if (!*name) LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

LLVMValueRef llvm_text(const Emitter *e, const char *text) {
    if (!text) return LLVMConstNull(e->pointer);
    return llvm_global(e, LLVMConstStringInContext2(e->context, text, strlen(text), false), "");
}

LLVMValueRef llvm_value(const Emitter *e, const Ir *value) {
    if (value->op != OP_CONST) return ir_map_get(&e->values, value->id);
    if (value->type == IR_TEXT) return llvm_text(e, value->text);
    if (value->type == IR_REAL) return LLVMConstReal(e->real, value->real);
    return LLVMConstInt(llvm_type(e, value->type, false), (unsigned long long)value->integer,
                        value->type == IR_INT);
}

/* One that is overloaded on the type of its last argument. */
static LLVMValueRef intrinsic(const Emitter *e, const char *name, LLVMValueRef *args, unsigned n_args) {
    LLVMTypeRef type = LLVMTypeOf(args[n_args - 1]);
    LLVMValueRef callee =
        LLVMGetIntrinsicDeclaration(e->llvm, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
    return LLVMBuildCall2(e->b, LLVMGlobalGetValueType(callee), callee, args, n_args, "");
}

static LLVMValueRef with_flags(LLVMValueRef value, LLVMFastMathFlags flags) {
    if (LLVMIsAInstruction(value)) LLVMSetFastMathFlags(value, flags);
    return value;
}

LLVMValueRef llvm_arithmetic(const Emitter *e, IrType type, LLVMOpcode on_ints, LLVMOpcode on_reals,
                             LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef result = LLVMBuildBinOp(e->b, type == IR_REAL ? on_reals : on_ints, x, y, "");
    /* Adding a masked value can be a masked addition only if the sign of a zero sum does not matter. */
    LLVMFastMathFlags flags =
        LLVMFastMathAllowContract | (on_reals == LLVMFAdd ? LLVMFastMathNoSignedZeros : 0);
    return type == IR_REAL ? with_flags(result, flags) : result;
}

static LLVMValueRef compare(const Emitter *e, IrType type, LLVMIntPredicate on_ints,
                            LLVMRealPredicate on_reals, LLVMValueRef *args) {
    return type == IR_REAL ? LLVMBuildFCmp(e->b, on_reals, args[0], args[1], "")
                           : LLVMBuildICmp(e->b, on_ints, args[0], args[1], "");
}

static LLVMValueRef lane_operation(const Emitter *e, const Ir *it, LLVMValueRef *args) {
    LLVMTypeRef type = llvm_type(e, it->type, true);
    unsigned lanes = (unsigned)e->module->lanes;
    LLVMValueRef *iota = ARENA_ARRAY(e->arena, LLVMValueRef, lanes);
    switch (it->op) {
    case OP_SPLAT: {
        LLVMValueRef first = LLVMBuildInsertElement(e->b, LLVMGetPoison(type), args[0], llvm_int(e, 0), "");
        return LLVMBuildShuffleVector(
            e->b, first, LLVMGetPoison(type),
            LLVMConstNull(LLVMVectorType(LLVMInt32TypeInContext(e->context), lanes)), "");
    }
    case OP_IOTA:
        for (unsigned lane = 0; lane < lanes; lane++) iota[lane] = llvm_int(e, lane);
        return LLVMConstVector(iota, lanes);
    case OP_EXTRACT: return LLVMBuildExtractElement(e->b, args[0], args[1], "");
    case OP_INSERT: return LLVMBuildInsertElement(e->b, args[0], args[2], args[1], "");
    case OP_GREATEST: return intrinsic(e, "llvm.vector.reduce.smax", args, 1);
    case OP_ANY: return intrinsic(e, "llvm.vector.reduce.or", args, 1);
    default:
        if (it->type == IR_INT) return intrinsic(e, "llvm.vector.reduce.add", args, 1);
        return with_flags(intrinsic(e, "llvm.vector.reduce.fadd",
                                    (LLVMValueRef[]){LLVMConstReal(e->real, -0.0), args[0]}, 2),
                          LLVMFastMathAllowReassoc);
    }
}

LLVMValueRef llvm_operation(const Emitter *e, const Ir *it) {
    LLVMValueRef args[3] = {0};
    for (int i = 0; i < it->n_args; i++) args[i] = llvm_value(e, it->args[i]);
    IrType from = it->n_args ? it->args[0]->type : IR_INT;
    LLVMTypeRef type = llvm_type(e, it->type, it->is_vector);
    switch (it->op) {
    case OP_ADD: return llvm_arithmetic(e, from, LLVMAdd, LLVMFAdd, args[0], args[1]);
    case OP_SUB: return llvm_arithmetic(e, from, LLVMSub, LLVMFSub, args[0], args[1]);
    case OP_MUL: return llvm_arithmetic(e, from, LLVMMul, LLVMFMul, args[0], args[1]);
    case OP_DIV:
    case OP_QUOT: return llvm_arithmetic(e, from, LLVMSDiv, LLVMFDiv, args[0], args[1]);
    case OP_REM: return LLVMBuildSRem(e->b, args[0], args[1], "");
    case OP_NEG: return from == IR_REAL ? LLVMBuildFNeg(e->b, args[0], "") : LLVMBuildNeg(e->b, args[0], "");
    case OP_ABS: return intrinsic(e, "llvm.fabs", args, 1);
    case OP_SQRT: return intrinsic(e, "llvm.sqrt", args, 1);
    case OP_SHL: return LLVMBuildShl(e->b, args[0], args[1], "");
    case OP_SHR: return LLVMBuildLShr(e->b, args[0], args[1], "");
    case OP_LT: return compare(e, from, LLVMIntSLT, LLVMRealOLT, args);
    case OP_LE: return compare(e, from, LLVMIntSLE, LLVMRealOLE, args);
    case OP_EQ: return compare(e, from, LLVMIntEQ, LLVMRealOEQ, args);
    case OP_NE: return compare(e, from, LLVMIntNE, LLVMRealUNE, args);
    case OP_AND: return LLVMBuildAnd(e->b, args[0], args[1], "");
    case OP_OR: return LLVMBuildOr(e->b, args[0], args[1], "");
    case OP_NOT: return LLVMBuildNot(e->b, args[0], "");
    case OP_SELECT: return LLVMBuildSelect(e->b, args[0], args[1], args[2], "");
    case OP_TO_REAL: return LLVMBuildSIToFP(e->b, args[0], type, "");
    /* A value that is not used may be out of range, and must not poison those that are. */
    case OP_TO_INT: return LLVMBuildFreeze(e->b, LLVMBuildFPToSI(e->b, args[0], type, ""), "");
    case OP_TO_BITS:
    case OP_FROM_BITS: return LLVMBuildBitCast(e->b, args[0], type, "");
    default: return lane_operation(e, it, args);
    }
}
