#include "codegen/llvm/emit_llvm.h"

#include "runtime/model.h"

#include <string.h>

typedef struct {
    const IrModule *module;
    Arena *arena;
    LLVMModuleRef llvm;
    LLVMContextRef context;
    LLVMBuilderRef b, entry; /* the second is for stack space */
    LLVMValueRef function, state, buffers;
    IrMap values;
    LLVMBasicBlockRef exits[BMOD_FAULT + 1];
    LLVMTypeRef pointer, i64, real;
} Emitter;

static LLVMTypeRef type_of(const Emitter *e, IrType type, bool is_vector) {
    LLVMTypeRef scalars[] = {LLVMVoidTypeInContext(e->context), LLVMInt1TypeInContext(e->context), e->i64,
                             e->real, e->pointer};
    return is_vector ? LLVMVectorType(scalars[type], (unsigned)e->module->lanes) : scalars[type];
}

static LLVMValueRef int_value(const Emitter *e, int64_t value) {
    return LLVMConstInt(e->i64, (unsigned long long)value, true);
}

static LLVMValueRef constant_global(const Emitter *e, LLVMValueRef content, const char *name) {
    LLVMValueRef global = LLVMAddGlobal(e->llvm, LLVMTypeOf(content), name);
    LLVMSetInitializer(global, content);
    LLVMSetGlobalConstant(global, true);
    if (!*name) LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

static LLVMValueRef text_value(const Emitter *e, const char *text) {
    if (!text) return LLVMConstNull(e->pointer);
    return constant_global(e, LLVMConstStringInContext2(e->context, text, strlen(text), false), "");
}

static LLVMValueRef value_of(const Emitter *e, const Ir *value) {
    if (value->op != OP_CONST) return ir_map_get(&e->values, value->id);
    if (value->type == IR_TEXT) return text_value(e, value->text);
    if (value->type == IR_REAL) return LLVMConstReal(e->real, value->real);
    return LLVMConstInt(type_of(e, value->type, false), (unsigned long long)value->integer,
                        value->type == IR_INT);
}

static void add_attribute(const Emitter *e, LLVMValueRef function, const char *name, uint64_t value) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(e->context, kind, value));
}

/* The callee's type is that of the first `n_fixed` arguments; any others are variadic. */
static LLVMValueRef call(const Emitter *e, const char *name, LLVMTypeRef result, LLVMValueRef *args,
                         int n_args, int n_fixed) {
    LLVMValueRef callee = LLVMGetNamedFunction(e->llvm, name);
    if (!callee) {
        LLVMTypeRef *types = ARENA_ARRAY(e->arena, LLVMTypeRef, n_args);
        for (int i = 0; i < n_args; i++) types[i] = LLVMTypeOf(args[i]);
        callee = LLVMAddFunction(
            e->llvm, name,
            LLVMFunctionType(result, types, (unsigned)(n_fixed < 0 ? n_args : n_fixed), n_fixed >= 0));
    }
    return LLVMBuildCall2(e->b, LLVMGlobalGetValueType(callee), callee, args, (unsigned)n_args, "");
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

static LLVMValueRef arithmetic(const Emitter *e, IrType type, LLVMOpcode on_ints, LLVMOpcode on_reals,
                               LLVMValueRef x, LLVMValueRef y) {
    LLVMValueRef result = LLVMBuildBinOp(e->b, type == IR_REAL ? on_reals : on_ints, x, y, "");
    return type == IR_REAL ? with_flags(result, LLVMFastMathAllowContract) : result;
}

static LLVMValueRef compare(const Emitter *e, IrType type, LLVMIntPredicate on_ints,
                            LLVMRealPredicate on_reals, LLVMValueRef *args) {
    return type == IR_REAL ? LLVMBuildFCmp(e->b, on_reals, args[0], args[1], "")
                           : LLVMBuildICmp(e->b, on_ints, args[0], args[1], "");
}

static LLVMValueRef lane_operation(const Emitter *e, const Ir *it, LLVMValueRef *args) {
    LLVMTypeRef type = type_of(e, it->type, true);
    unsigned lanes = (unsigned)e->module->lanes;
    LLVMValueRef *iota = ARENA_ARRAY(e->arena, LLVMValueRef, lanes);
    switch (it->op) {
    case OP_SPLAT: {
        LLVMValueRef first = LLVMBuildInsertElement(e->b, LLVMGetPoison(type), args[0], int_value(e, 0), "");
        return LLVMBuildShuffleVector(
            e->b, first, LLVMGetPoison(type),
            LLVMConstNull(LLVMVectorType(LLVMInt32TypeInContext(e->context), lanes)), "");
    }
    case OP_IOTA:
        for (unsigned lane = 0; lane < lanes; lane++) iota[lane] = int_value(e, lane);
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

static LLVMValueRef pure_operation(const Emitter *e, const Ir *it) {
    LLVMValueRef args[3] = {0};
    for (int i = 0; i < it->n_args; i++) args[i] = value_of(e, it->args[i]);
    IrType from = it->n_args ? it->args[0]->type : IR_INT;
    LLVMTypeRef type = type_of(e, it->type, it->is_vector);
    switch (it->op) {
    case OP_ADD: return arithmetic(e, from, LLVMAdd, LLVMFAdd, args[0], args[1]);
    case OP_SUB: return arithmetic(e, from, LLVMSub, LLVMFSub, args[0], args[1]);
    case OP_MUL: return arithmetic(e, from, LLVMMul, LLVMFMul, args[0], args[1]);
    case OP_DIV:
    case OP_QUOT: return arithmetic(e, from, LLVMSDiv, LLVMFDiv, args[0], args[1]);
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

/* Everything in memory is made of 8-byte words. */
static LLVMValueRef word_at(const Emitter *e, LLVMValueRef base, LLVMValueRef index) {
    return LLVMBuildGEP2(e->b, e->i64, base, &index, 1, "");
}

static LLVMValueRef load_word(const Emitter *e, LLVMTypeRef type, LLVMValueRef base, int64_t index) {
    return LLVMBuildLoad2(e->b, type, word_at(e, base, int_value(e, index)), "");
}

static LLVMValueRef word_aligned(LLVMValueRef access) {
    LLVMSetAlignment(access, sizeof(double));
    return access;
}

/* Of data, to be read, into every level of the cache. */
static void prefetch(const Emitter *e, LLVMValueRef address) {
    LLVMTypeRef i32 = LLVMInt32TypeInContext(e->context);
    LLVMValueRef args[] = {word_at(e, address, int_value(e, IR_PREFETCH_ELEMENTS)),
                           LLVMConstInt(i32, 0, false), LLVMConstInt(i32, 3, false),
                           LLVMConstInt(i32, 1, false)};
    call(e, "llvm.prefetch.p0", type_of(e, IR_VOID, false), args, COUNT_OF(args), -1);
}

static LLVMValueRef emit_access(const Emitter *e, const Ir *access) {
    const Ir *element = access->op == OP_LOAD ? access : ir_stored_value(access);
    LLVMValueRef address = value_of(e, access->args[0]), held = NULL;
    if (ir_index_count(access)) address = word_at(e, address, value_of(e, access->args[1]));
    if (access->is_prefetched) prefetch(e, address);
    if (access->op != OP_STORE)
        held = word_aligned(LLVMBuildLoad2(e->b, type_of(e, element->type, element->is_vector), address, ""));
    if (access->op == OP_LOAD) return held;
    LLVMValueRef value = value_of(e, element);
    return word_aligned(LLVMBuildStore(
        e->b, held ? arithmetic(e, element->type, LLVMAdd, LLVMFAdd, held, value) : value, address));
}

static LLVMBasicBlockRef new_block(const Emitter *e) {
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

static LLVMBasicBlockRef exit_with(Emitter *e, BmodStatus status) {
    if (e->exits[status]) return e->exits[status];
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->b);
    LLVMPositionBuilderAtEnd(e->b, e->exits[status] = new_block(e));
    LLVMBuildRet(e->b, int_value(e, status));
    LLVMPositionBuilderAtEnd(e->b, current);
    return e->exits[status];
}

static void branch_expecting(const Emitter *e, LLVMValueRef condition, LLVMBasicBlockRef likely,
                             LLVMBasicBlockRef rare) {
    LLVMTypeRef i32 = LLVMInt32TypeInContext(e->context);
    LLVMMetadataRef weights[] = {
        LLVMMDStringInContext2(e->context, "branch_weights", strlen("branch_weights")),
        LLVMValueAsMetadata(LLVMConstInt(i32, 2000, false)),
        LLVMValueAsMetadata(LLVMConstInt(i32, 1, false))};
    LLVMSetMetadata(
        LLVMBuildCondBr(e->b, condition, likely, rare), LLVMGetMDKindIDInContext(e->context, "prof", 4),
        LLVMMetadataAsValue(e->context, LLVMMDNodeInContext2(e->context, weights, COUNT_OF(weights))));
}

static void emit_check(Emitter *e, const Ir *check) {
    LLVMBasicBlockRef exit = exit_with(e, (BmodStatus)check->integer),
                      failed = check->text ? new_block(e) : exit, passed = new_block(e);
    branch_expecting(e, value_of(e, check->args[0]), passed, failed);
    if (check->text) {
        LLVMPositionBuilderAtEnd(e->b, failed);
        LLVMValueRef *args = ARENA_ARRAY(e->arena, LLVMValueRef, check->n_args + 1);
        args[0] = LLVMGetParam(e->function, 0);
        args[1] = text_value(e, check->text);
        for (int i = 1; i < check->n_args; i++) {
            const Ir *shown = check->args[i];
            args[i + 1] = shown->type == IR_REAL ? value_of(e, shown)
                                                 : LLVMBuildSIToFP(e->b, value_of(e, shown), e->real, "");
        }
        call(e, "bmod_rt_fail", type_of(e, IR_VOID, false), args, check->n_args + 1, 2);
        LLVMBuildBr(e->b, exit);
    }
    LLVMPositionBuilderAtEnd(e->b, passed);
}

/* Always at least one element, so that no buffer is ever a null pointer. */
static void emit_reserve(Emitter *e, const Ir *reserve) {
    LLVMValueRef count = value_of(e, reserve->args[0]),
                 capacity = load_word(e, e->i64, e->buffers, 2 * reserve->integer + 1);
    LLVMBasicBlockRef grow = new_block(e), done = new_block(e);
    branch_expecting(e, LLVMBuildICmp(e->b, LLVMIntSLT, count, capacity, ""), done, grow);
    LLVMPositionBuilderAtEnd(e->b, grow);
    LLVMValueRef args[] = {LLVMGetParam(e->function, 0),
                           word_at(e, e->buffers, int_value(e, 2 * reserve->integer)),
                           LLVMBuildAdd(e->b, count, int_value(e, 1), "")};
    LLVMValueRef elements = call(e, "bmod_rt_reserve", e->pointer, args, COUNT_OF(args), -1);
    branch_expecting(e, LLVMBuildIsNotNull(e->b, elements, ""), done, exit_with(e, BMOD_FAULT));
    LLVMPositionBuilderAtEnd(e->b, done);
}

static LLVMValueRef emit_call(const Emitter *e, const Ir *it) {
    int first = it->op == OP_RUNTIME;
    LLVMValueRef *args = ARENA_ARRAY(e->arena, LLVMValueRef, it->n_args + 1);
    args[0] = LLVMGetParam(e->function, 0);
    for (int i = 0; i < it->n_args; i++) args[first + i] = value_of(e, it->args[i]);
    return call(e, it->text, type_of(e, it->type, false), args, first + it->n_args, it->is_variadic ? 2 : -1);
}

static LLVMValueRef declare_function(const Emitter *e, int number) {
    const char *name =
        arena_printf(e->arena, LLVM_SYMBOL_PREFIX "%s", e->module->functions.items[number].name);
    LLVMValueRef function = LLVMGetNamedFunction(e->llvm, name);
    LLVMTypeRef parameters[] = {e->pointer, e->pointer, e->pointer, e->pointer};
    return function ? function
                    : LLVMAddFunction(e->llvm, name,
                                      LLVMFunctionType(e->i64, parameters, COUNT_OF(parameters), false));
}

static void emit_piece(const Emitter *e, const Ir *it) {
    LLVMValueRef piece = declare_function(e, (int)it->integer), context = LLVMGetParam(e->function, 0),
                 frame = value_of(e, it->args[0]), unused = LLVMGetPoison(e->pointer);
    LLVMValueRef status = it->text ? call(e, it->text, e->i64, (LLVMValueRef[]){context, piece, frame}, 3, -1)
                                   : LLVMBuildCall2(e->b, LLVMGlobalGetValueType(piece), piece,
                                                    (LLVMValueRef[]){context, frame, unused, unused}, 4, "");
    LLVMBasicBlockRef failed = new_block(e), done = new_block(e);
    branch_expecting(e, LLVMBuildICmp(e->b, LLVMIntEQ, status, int_value(e, BMOD_OK), ""), done, failed);
    LLVMPositionBuilderAtEnd(e->b, failed);
    LLVMBuildRet(e->b, status);
    LLVMPositionBuilderAtEnd(e->b, done);
}

static void emit_block(Emitter *e, const IrBlock *block);

static void emit_branch(Emitter *e, const Ir *branch) {
    LLVMBasicBlockRef arms[] = {new_block(e), branch->otherwise->first ? new_block(e) : NULL},
                      after = new_block(e);
    LLVMValueRef condition = value_of(e, branch->args[0]);
    if (branch->is_rare)
        branch_expecting(e, LLVMBuildNot(e->b, condition, ""), arms[1] ? arms[1] : after, arms[0]);
    else
        LLVMBuildCondBr(e->b, condition, arms[0], arms[1] ? arms[1] : after);
    for (int i = 0; i < 2 && arms[i]; i++) {
        LLVMPositionBuilderAtEnd(e->b, arms[i]);
        emit_block(e, i ? branch->otherwise : branch->body);
        LLVMBuildBr(e->b, after);
    }
    LLVMPositionBuilderAtEnd(e->b, after);
}

/* With the test at the end, which is the form that LLVM's own passes would give it. */
static void emit_loop(Emitter *e, const Ir *loop) {
    LLVMValueRef zero = int_value(e, 0), one = int_value(e, 1), operand = value_of(e, loop->args[0]);
    LLVMValueRef first = loop->is_reversed ? LLVMBuildSub(e->b, operand, one, "") : zero;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->b), body = new_block(e), after = new_block(e);
    if (loop->op == OP_WHILE)
        LLVMBuildBr(e->b, body);
    else
        LLVMBuildCondBr(e->b, LLVMBuildICmp(e->b, LLVMIntSLT, zero, operand, ""), body, after);
    LLVMPositionBuilderAtEnd(e->b, body);
    LLVMValueRef index = LLVMBuildPhi(e->b, e->i64, "");
    ir_map_set(e->arena, &e->values, loop->id, index);
    emit_block(e, loop->body);
    LLVMValueRef next = LLVMBuildNSWAdd(e->b, index, int_value(e, loop->is_reversed ? -1 : 1), ""),
                 goes_on = NULL;
    if (loop->op == OP_WHILE)
        goes_on = LLVMBuildIsNotNull(e->b, LLVMBuildLoad2(e->b, e->i64, operand, ""), "");
    else
        goes_on = loop->is_reversed ? LLVMBuildIsNotNull(e->b, index, "")
                                    : LLVMBuildICmp(e->b, LLVMIntNE, next, operand, "");
    LLVMAddIncoming(index, (LLVMValueRef[]){first, next},
                    (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(e->b)}, 2);
    LLVMBuildCondBr(e->b, goes_on, body, after);
    LLVMPositionBuilderAtEnd(e->b, after);
}

/* Of a SAVE or a RESTORE. */
static LLVMValueRef slot_address(const Emitter *e, const Ir *it) {
    int frame = it->op == OP_SAVE;
    return word_at(e, it->n_args > frame ? value_of(e, it->args[frame]) : e->state,
                   int_value(e, it->integer));
}

static LLVMValueRef emit_buffer(const Emitter *e, const Ir *it) {
    LLVMTypeRef type = type_of(e, it->type, it->is_vector);
    LLVMValueRef space = NULL;
    switch (it->op) {
    case OP_ARGUMENT: return LLVMGetParam(e->function, 1 + (unsigned)it->integer);
    case OP_VIEW: return word_at(e, value_of(e, it->args[0]), value_of(e, it->args[1]));
    case OP_WORKSPACE: return load_word(e, e->pointer, e->buffers, 2 * it->integer);
    case OP_RESTORE_BUFFER: return LLVMBuildLoad2(e->b, e->pointer, slot_address(e, it), "");
    case OP_LOCAL:
        space = LLVMBuildAlloca(e->entry, LLVMArrayType2(type, (uint64_t)it->integer), "");
        LLVMSetAlignment(space, (unsigned)e->module->lanes * sizeof(double));
        return space;
    default:
        space = LLVMBuildAlloca(e->entry, type, "");
        LLVMBuildStore(e->b, it->args[0]->type == IR_VOID ? LLVMConstNull(type) : value_of(e, it->args[0]),
                       space);
        return space;
    }
}

static LLVMValueRef emit_instruction(Emitter *e, const Ir *it) {
    if (ir_is_access(it)) return emit_access(e, it);
    if (ir_is_buffer(it)) return emit_buffer(e, it);
    switch (it->op) {
    case OP_FOR:
    case OP_WHILE: emit_loop(e, it); return NULL;
    case OP_IF: emit_branch(e, it); return NULL;
    case OP_CHECK: emit_check(e, it); return NULL;
    case OP_RESERVE: emit_reserve(e, it); return NULL;
    case OP_EXTERN:
    case OP_RUNTIME: return emit_call(e, it);
    case OP_SAVE: return word_aligned(LLVMBuildStore(e->b, value_of(e, it->args[0]), slot_address(e, it)));
    case OP_RESTORE:
        return word_aligned(
            LLVMBuildLoad2(e->b, type_of(e, it->type, it->is_vector), slot_address(e, it), ""));
    case OP_PIECE: emit_piece(e, it); return NULL;
    default: return pure_operation(e, it);
    }
}

static void emit_block(Emitter *e, const IrBlock *block) {
    IR_EACH (it, block) {
        LLVMValueRef value = emit_instruction(e, it);
        ir_map_set(e->arena, &e->values, it->id, value);
    }
}

static Emitter new_emitter(LLVMModuleRef llvm, const IrModule *module) {
    LLVMContextRef context = LLVMGetModuleContext(llvm);
    return (Emitter){.module = module,
                     .arena = arena_new(),
                     .llvm = llvm,
                     .context = context,
                     .pointer = LLVMPointerTypeInContext(context, 0),
                     .i64 = LLVMInt64TypeInContext(context),
                     .real = LLVMDoubleTypeInContext(context)};
}

void emit_llvm_function(LLVMModuleRef llvm, const IrModule *module, int number) {
    Emitter e = new_emitter(llvm, module);
    e.function = declare_function(&e, number);
    add_attribute(&e, e.function, "nounwind", 0);
    e.entry = LLVMCreateBuilderInContext(e.context);
    e.b = LLVMCreateBuilderInContext(e.context);
    LLVMPositionBuilderAtEnd(e.entry, new_block(&e));
    LLVMBasicBlockRef start = new_block(&e);
    LLVMPositionBuilderAtEnd(e.b, start);
    e.state = load_word(&e, e.pointer, LLVMGetParam(e.function, 0), 0);
    e.buffers = load_word(&e, e.pointer, LLVMGetParam(e.function, 0), 1);
    emit_block(&e, module->functions.items[number].body);
    LLVMBuildRet(e.b, int_value(&e, BMOD_OK));
    LLVMBuildBr(e.entry, start);
    LLVMDisposeBuilder(e.entry);
    LLVMDisposeBuilder(e.b);
    arena_free(e.arena);
}

void emit_llvm_model(LLVMModuleRef llvm, const IrModule *module, uint64_t extensions) {
    Emitter e = new_emitter(llvm, module);
    int n_functions = module->functions.count - module->n_pieces;
    LLVMValueRef *functions = ARENA_ARRAY(e.arena, LLVMValueRef, n_functions);
    for (int i = 0; i < n_functions; i++) functions[i] = declare_function(&e, i);
    LLVMValueRef fields[] = {text_value(&e, module->source_name),
                             text_value(&e, module->source),
                             text_value(&e, module->schema),
                             int_value(&e, module->n_slots),
                             int_value(&e, module->n_buffers),
                             LLVMConstArray2(e.pointer, functions, ENTRY_COUNT),
                             constant_global(&e,
                                             LLVMConstArray2(e.pointer, functions + ENTRY_COUNT,
                                                             (uint64_t)(n_functions - ENTRY_COUNT)),
                                             ""),
                             int_value(&e, (int64_t)extensions)};
    constant_global(&e, LLVMConstStructInContext(e.context, fields, COUNT_OF(fields), false), "bmod_model");
    arena_free(e.arena);
}
