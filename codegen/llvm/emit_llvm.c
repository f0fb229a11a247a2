/* Functions, with their control flow, calls and memory. */
#include "codegen/llvm/emit_llvm.h"

#include "codegen/codegen.h"
#include "codegen/llvm/values.h"

#include <string.h>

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

/* Everything in memory is made of 8-byte words. */
static LLVMValueRef word_at(const Emitter *e, LLVMValueRef base, LLVMValueRef index) {
    return LLVMBuildGEP2(e->b, e->i64, base, &index, 1, "");
}

static LLVMValueRef load_word(const Emitter *e, LLVMTypeRef type, LLVMValueRef base, int64_t index) {
    return LLVMBuildLoad2(e->b, type, word_at(e, base, llvm_int(e, index)), "");
}

static LLVMValueRef word_aligned(LLVMValueRef access) {
    LLVMSetAlignment(access, sizeof(double));
    return access;
}

/* Of data, to be read, into every level of the cache. */
static void prefetch(const Emitter *e, LLVMValueRef address) {
    LLVMTypeRef i32 = LLVMInt32TypeInContext(e->context);
    LLVMValueRef args[] = {word_at(e, address, llvm_int(e, IR_PREFETCH_ELEMENTS)),
                           LLVMConstInt(i32, 0, false), LLVMConstInt(i32, 3, false),
                           LLVMConstInt(i32, 1, false)};
    call(e, "llvm.prefetch.p0", llvm_type(e, IR_VOID, false), args, COUNT_OF(args), -1);
}

static LLVMValueRef emit_access(const Emitter *e, const Ir *access) {
    const Ir *element = access->op == OP_LOAD ? access : ir_stored_value(access);
    LLVMValueRef address = llvm_value(e, access->args[0]), held = NULL;
    if (ir_index_count(access)) address = word_at(e, address, llvm_value(e, access->args[1]));
    if (ir_has_mark(access, MARK_PREFETCHED)) prefetch(e, address);
    if (access->op != OP_STORE)
        held =
            word_aligned(LLVMBuildLoad2(e->b, llvm_type(e, element->type, element->is_vector), address, ""));
    if (access->op == OP_LOAD) return held;
    LLVMValueRef value = llvm_value(e, element);
    if (held) value = llvm_arithmetic(e, element->type, LLVMAdd, LLVMFAdd, held, value);
    return word_aligned(LLVMBuildStore(e->b, value, address));
}

static LLVMBasicBlockRef new_block(const Emitter *e) {
    return LLVMAppendBasicBlockInContext(e->context, e->function, "");
}

static LLVMBasicBlockRef exit_with(Emitter *e, BmodStatus status) {
    if (e->exits[status]) return e->exits[status];
    LLVMBasicBlockRef current = LLVMGetInsertBlock(e->b);
    LLVMPositionBuilderAtEnd(e->b, e->exits[status] = new_block(e));
    LLVMBuildRet(e->b, llvm_int(e, status));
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
    branch_expecting(e, llvm_value(e, check->args[0]), passed, failed);
    if (check->text) {
        LLVMPositionBuilderAtEnd(e->b, failed);
        LLVMValueRef *args = ARENA_ARRAY(e->arena, LLVMValueRef, check->n_args + 1);
        args[0] = LLVMGetParam(e->function, 0);
        args[1] = llvm_text(e, check->text);
        for (int i = 1; i < check->n_args; i++) {
            const Ir *shown = check->args[i];
            args[i + 1] = shown->type == IR_REAL ? llvm_value(e, shown)
                                                 : LLVMBuildSIToFP(e->b, llvm_value(e, shown), e->real, "");
        }
        call(e, "bmod_rt_fail", llvm_type(e, IR_VOID, false), args, check->n_args + 1, 2);
        LLVMBuildBr(e->b, exit);
    }
    LLVMPositionBuilderAtEnd(e->b, passed);
}

/* Always at least one element, so that no buffer is ever a null pointer. */
static void emit_reserve(Emitter *e, const Ir *reserve) {
    LLVMValueRef count = llvm_value(e, reserve->args[0]),
                 capacity = load_word(e, e->i64, e->buffers, 2 * reserve->integer + 1);
    LLVMBasicBlockRef grow = new_block(e), done = new_block(e);
    branch_expecting(e, LLVMBuildICmp(e->b, LLVMIntSLT, count, capacity, ""), done, grow);
    LLVMPositionBuilderAtEnd(e->b, grow);
    LLVMValueRef args[] = {LLVMGetParam(e->function, 0),
                           word_at(e, e->buffers, llvm_int(e, 2 * reserve->integer)),
                           LLVMBuildAdd(e->b, count, llvm_int(e, 1), "")};
    LLVMValueRef elements = call(e, "bmod_rt_reserve", e->pointer, args, COUNT_OF(args), -1);
    branch_expecting(e, LLVMBuildIsNotNull(e->b, elements, ""), done, exit_with(e, BMOD_FAULT));
    LLVMPositionBuilderAtEnd(e->b, done);
}

static LLVMValueRef emit_call(const Emitter *e, const Ir *it) {
    int first = it->op == OP_RUNTIME;
    LLVMValueRef *args = ARENA_ARRAY(e->arena, LLVMValueRef, it->n_args + 1);
    args[0] = LLVMGetParam(e->function, 0);
    for (int i = 0; i < it->n_args; i++) args[first + i] = llvm_value(e, it->args[i]);
    return call(e, it->text, llvm_type(e, it->type, false), args, first + it->n_args,
                ir_has_mark(it, MARK_VARIADIC) ? 2 : -1);
}

static LLVMValueRef declare_function(const Emitter *e, int number) {
    const char *name = arena_printf(e->arena, "%s_%s", codegen_model_symbol(e->arena, e->module),
                                    e->module->functions.items[number].name);
    LLVMValueRef function = LLVMGetNamedFunction(e->llvm, name);
    LLVMTypeRef parameters[] = {e->pointer, e->pointer, e->pointer, e->pointer};
    return function ? function
                    : LLVMAddFunction(e->llvm, name,
                                      LLVMFunctionType(e->i64, parameters, COUNT_OF(parameters), false));
}

static void emit_piece(const Emitter *e, const Ir *it) {
    LLVMValueRef piece = declare_function(e, (int)it->integer), context = LLVMGetParam(e->function, 0),
                 frame = llvm_value(e, it->args[0]), unused = LLVMGetPoison(e->pointer);
    LLVMValueRef status = it->text ? call(e, it->text, e->i64, (LLVMValueRef[]){context, piece, frame}, 3, -1)
                                   : LLVMBuildCall2(e->b, LLVMGlobalGetValueType(piece), piece,
                                                    (LLVMValueRef[]){context, frame, unused, unused}, 4, "");
    LLVMBasicBlockRef failed = new_block(e), done = new_block(e);
    branch_expecting(e, LLVMBuildICmp(e->b, LLVMIntEQ, status, llvm_int(e, BMOD_OK), ""), done, failed);
    LLVMPositionBuilderAtEnd(e->b, failed);
    LLVMBuildRet(e->b, status);
    LLVMPositionBuilderAtEnd(e->b, done);
}

static void emit_block(Emitter *e, const IrBlock *block);

static void emit_branch(Emitter *e, const Ir *branch) {
    LLVMBasicBlockRef arms[] = {new_block(e), branch->otherwise->first ? new_block(e) : NULL},
                      after = new_block(e);
    LLVMValueRef condition = llvm_value(e, branch->args[0]);
    if (ir_has_mark(branch, MARK_RARE))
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
    LLVMValueRef zero = llvm_int(e, 0), one = llvm_int(e, 1), operand = llvm_value(e, loop->args[0]);
    const bool is_reversed = ir_has_mark(loop, MARK_REVERSED);
    LLVMValueRef first = is_reversed ? LLVMBuildSub(e->b, operand, one, "") : zero;
    LLVMBasicBlockRef before = LLVMGetInsertBlock(e->b), body = new_block(e), after = new_block(e);
    if (loop->op == OP_WHILE)
        LLVMBuildBr(e->b, body);
    else
        LLVMBuildCondBr(e->b, LLVMBuildICmp(e->b, LLVMIntSLT, zero, operand, ""), body, after);
    LLVMPositionBuilderAtEnd(e->b, body);
    LLVMValueRef index = LLVMBuildPhi(e->b, e->i64, "");
    ir_map_set(e->arena, &e->values, loop->id, index);
    emit_block(e, loop->body);
    LLVMValueRef next = LLVMBuildNSWAdd(e->b, index, llvm_int(e, is_reversed ? -1 : 1), ""), goes_on = NULL;
    if (loop->op == OP_WHILE)
        goes_on = LLVMBuildIsNotNull(e->b, LLVMBuildLoad2(e->b, e->i64, operand, ""), "");
    else
        goes_on = is_reversed ? LLVMBuildIsNotNull(e->b, index, "")
                              : LLVMBuildICmp(e->b, LLVMIntNE, next, operand, "");
    LLVMAddIncoming(index, (LLVMValueRef[]){first, next},
                    (LLVMBasicBlockRef[]){before, LLVMGetInsertBlock(e->b)}, 2);
    LLVMBuildCondBr(e->b, goes_on, body, after);
    LLVMPositionBuilderAtEnd(e->b, after);
}

/* Of a SAVE or a RESTORE. */
static LLVMValueRef slot_address(const Emitter *e, const Ir *it) {
    int frame = it->op == OP_SAVE;
    return word_at(e, it->n_args > frame ? llvm_value(e, it->args[frame]) : e->state,
                   llvm_int(e, it->integer));
}

static LLVMValueRef emit_buffer(const Emitter *e, const Ir *it) {
    LLVMTypeRef type = llvm_type(e, it->type, it->is_vector);
    LLVMValueRef space = NULL;
    switch (it->op) {
    case OP_ARGUMENT: return LLVMGetParam(e->function, 1 + (unsigned)it->integer);
    case OP_VIEW: return word_at(e, llvm_value(e, it->args[0]), llvm_value(e, it->args[1]));
    case OP_WORKSPACE: return load_word(e, e->pointer, e->buffers, 2 * it->integer);
    case OP_RESTORE_BUFFER: return LLVMBuildLoad2(e->b, e->pointer, slot_address(e, it), "");
    case OP_LOCAL:
        space = LLVMBuildAlloca(e->entry, LLVMArrayType2(type, (uint64_t)it->integer), "");
        LLVMSetAlignment(space, (unsigned)e->module->lanes * sizeof(double));
        return space;
    default:
        space = LLVMBuildAlloca(e->entry, type, "");
        LLVMBuildStore(e->b, it->args[0]->type == IR_VOID ? LLVMConstNull(type) : llvm_value(e, it->args[0]),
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
    case OP_SAVE: return word_aligned(LLVMBuildStore(e->b, llvm_value(e, it->args[0]), slot_address(e, it)));
    case OP_RESTORE:
        return word_aligned(
            LLVMBuildLoad2(e->b, llvm_type(e, it->type, it->is_vector), slot_address(e, it), ""));
    case OP_PIECE: emit_piece(e, it); return NULL;
    default: return llvm_operation(e, it);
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
    LLVMBuildRet(e.b, llvm_int(&e, BMOD_OK));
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
    LLVMValueRef next_version =
        module->next_version ? LLVMAddGlobal(llvm, e.i64, codegen_model_symbol(e.arena, module->next_version))
                             : LLVMConstNull(e.pointer);
    LLVMValueRef fields[] = {llvm_text(&e, module->source_name),
                             llvm_text(&e, module->source),
                             llvm_text(&e, module->schema),
                             llvm_int(&e, module->n_slots),
                             llvm_int(&e, module->n_buffers),
                             LLVMConstArray2(e.pointer, functions, ENTRY_COUNT),
                             llvm_global(&e,
                                         LLVMConstArray2(e.pointer, functions + ENTRY_COUNT,
                                                         (uint64_t)(n_functions - ENTRY_COUNT)),
                                         ""),
                             llvm_int(&e, (int64_t)extensions),
                             llvm_text(&e, module->assumptions),
                             next_version};
    llvm_global(&e, LLVMConstStructInContext(e.context, fields, COUNT_OF(fields), false),
                codegen_model_symbol(e.arena, module));
    arena_free(e.arena);
}
