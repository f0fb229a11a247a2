#include "codegen/llvm/object.h"

#include "codegen/llvm/emit_llvm.h"
#include "support/parallel.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <string.h>

/* The IR arrives hoisted, merged and vectorised; LLVM's full pipeline would double the time and gain nothing.
 */
static const char PASSES[] = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

enum { OBJECT_INSTRUCTIONS = 2500, MAX_THREADS = 8 };

/* The functions of one object. */
typedef struct {
    Part part;
    LIST(int) functions;
    bool has_model;
    LLVMMemoryBufferRef object; /* NULL after a failure */
    BmodError *error;
} Job;

typedef struct {
    Arena *arena;
    const IrModule *module;
    const Target *target;
    LIST(Job) jobs;
} Plan;

typedef struct {
    LLVMContextRef context;
    LLVMModuleRef llvm;
    LLVMTargetMachineRef machine;
} Unit;

bool llvm_succeeded(LLVMErrorRef failure, BmodError *error) {
    if (!failure) return true;
    char *message = LLVMGetErrorMessage(failure);
    bmod_fail(error, "LLVM: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

static void initialise_llvm(void) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

static Unit unit_new(const Target *target, bool is_optimised) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_llvm);
    bool is_native = strcmp(target->name, "native") == 0;
    char *triple = LLVMGetDefaultTargetTriple(), *cpu = LLVMGetHostCPUName(),
         *features = LLVMGetHostCPUFeatures();
    LLVMTargetRef architecture = NULL;
    LLVMGetTargetFromTriple(triple, &architecture, NULL);
    Unit unit = {.context = LLVMContextCreate()};
    unit.machine = LLVMCreateTargetMachine(
        architecture, triple, is_native ? cpu : target->name, is_native ? features : "",
        is_optimised ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelSmall);
    unit.llvm = LLVMModuleCreateWithNameInContext("model", unit.context);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(unit.machine);
    LLVMSetTarget(unit.llvm, triple);
    LLVMSetModuleDataLayout(unit.llvm, layout);
    LLVMDisposeTargetData(layout);
    LLVMDisposeMessage(triple);
    LLVMDisposeMessage(cpu);
    LLVMDisposeMessage(features);
    return unit;
}

static void unit_free(const Unit *unit) {
    LLVMContextDispose(unit->context);
    LLVMDisposeTargetMachine(unit->machine);
}

static bool run_passes(const Unit *unit, BmodError *error) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bool is_done = llvm_succeeded(LLVMRunPasses(unit->llvm, PASSES, unit->machine, options), error);
    LLVMDisposePassBuilderOptions(options);
    return is_done;
}

Part part_of(int function) {
    if (ir_is_hot(function)) return function == ENTRY_GENERATE ? PART_DRAWS : PART_GRADIENT;
    if (function == ENTRY_TRACE) return PART_TRACE;
    return function == ENTRY_PREPARE ? PART_SET_UP : PART_RARE;
}

static void plan_part(Plan *plan, Part part, bool is_whole) {
    const IrModule *module = plan->module;
    int room = 0;
    for (int i = 0; i < module->functions.count; i++) {
        if (part_of(module->functions.items[i].whole) != part) continue;
        if (room <= 0) {
            Job job = {.part = part, .error = ARENA_NEW(plan->arena, BmodError)};
            LIST_PUSH(plan->arena, plan->jobs, job);
            room = OBJECT_INSTRUCTIONS;
        }
        Job *job = &plan->jobs.items[plan->jobs.count - 1];
        LIST_PUSH(plan->arena, job->functions, i);
        job->has_model |= is_whole && i == ENTRY_EXPLAIN;
        IR_WALK_BLOCK (it, module->functions.items[i].body) room--;
    }
}

static void compile_job(void *shared, int64_t number, int worker) {
    (void)worker;
    const Plan *plan = shared;
    Job *job = &plan->jobs.items[number];
    bool is_optimised = job->part < PART_SET_UP;
    Unit unit = unit_new(plan->target, is_optimised);
    for (int i = 0; i < job->functions.count; i++)
        emit_llvm_function(unit.llvm, plan->module, job->functions.items[i]);
    if (job->has_model) emit_llvm_model(unit.llvm, plan->module, plan->target->extensions);
    char *message = NULL;
    if ((!is_optimised || run_passes(&unit, job->error)) &&
        LLVMTargetMachineEmitToMemoryBuffer(unit.machine, unit.llvm, LLVMObjectFile, &message, &job->object))
        bmod_fail(job->error, "LLVM: %s", message);
    LLVMDisposeMessage(message);
    unit_free(&unit);
}

bool compile_parts(Arena *arena, const IrModule *module, const Target *target, Part first, Part end,
                   Objects *objects, BmodError *error) {
    Plan plan = {.arena = arena, .module = module, .target = target};
    for (Part part = first; part < end; part++) plan_part(&plan, part, first == 0 && end == PART_COUNT);
    int n_cores = bmod_core_count();
    bmod_run_jobs(plan.jobs.count, n_cores < MAX_THREADS ? n_cores : MAX_THREADS, compile_job, &plan);
    *objects = (Objects){0};
    for (const Job *job = plan.jobs.items; job < plan.jobs.items + plan.jobs.count; job++) {
        if (job->object)
            LIST_PUSH(arena, *objects, job->object);
        else
            *error = *job->error;
    }
    if (objects->count == plan.jobs.count) return true;
    for (int i = 0; i < objects->count; i++) LLVMDisposeMemoryBuffer(objects->items[i]);
    return false;
}

bool print_llvm(const IrModule *module, const Target *target, FILE *out, BmodError *error) {
    Unit unit = unit_new(target, true);
    for (int i = 0; i < module->functions.count; i++) emit_llvm_function(unit.llvm, module, i);
    emit_llvm_model(unit.llvm, module, target->extensions);
    bool is_done = run_passes(&unit, error);
    char *text = LLVMPrintModuleToString(unit.llvm);
    fputs(text, out);
    LLVMDisposeMessage(text);
    unit_free(&unit);
    return is_done;
}
