#include "codegen/llvm/object.h"

#include "codegen/llvm/emit_llvm.h"

#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <string.h>

/* The IR arrives hoisted, merged and vectorised; LLVM's full pipeline would double the time and gain nothing.
 */
static const char PASSES[] = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

typedef struct {
    const IrModule *module;
    const Target *target;
    Part first, end;
    LLVMMemoryBufferRef *objects;
    BmodError error;
    bool is_done;
} Job;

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

static Part part_of(int function) {
    if (ir_is_hot(function)) return PART_GRADIENT;
    return function == ENTRY_GENERATE ? PART_DRAWS : (function == ENTRY_PREPARE ? PART_SET_UP : PART_RARE);
}

static bool compile_part(Job *job, Part part) {
    bool is_optimised = part < PART_SET_UP;
    Unit unit = unit_new(job->target, is_optimised);
    for (int i = 0; i < job->module->functions.count; i++)
        if (part_of(i) == part) emit_llvm_function(unit.llvm, job->module, i);
    if (part == PART_RARE) emit_llvm_model(unit.llvm, job->module);
    char *message = NULL;
    bool is_done = !is_optimised || run_passes(&unit, &job->error);
    if (is_done && LLVMTargetMachineEmitToMemoryBuffer(unit.machine, unit.llvm, LLVMObjectFile, &message,
                                                       &job->objects[part]))
        is_done = bmod_fail(&job->error, "LLVM: %s", message);
    LLVMDisposeMessage(message);
    unit_free(&unit);
    return is_done;
}

static void *run_job(void *argument) {
    Job *job = argument;
    job->is_done = true;
    for (Part part = job->first; part < job->end && job->is_done; part++)
        job->is_done = compile_part(job, part);
    return NULL;
}

bool compile_parts(const IrModule *module, const Target *target, Part first, Part end,
                   LLVMMemoryBufferRef *objects, BmodError *error) {
    for (Part part = first; part < end; part++) objects[part] = NULL;
    /* The gradient takes about as long as all the rest. */
    Job jobs[] = {{.module = module, .target = target, .first = first, .end = first + 1, .objects = objects},
                  {.module = module, .target = target, .first = first + 1, .end = end, .objects = objects}};
    pthread_t thread;
    bool is_threaded = first + 1 < end && pthread_create(&thread, NULL, run_job, &jobs[1]) == 0;
    run_job(&jobs[0]);
    if (is_threaded)
        pthread_join(thread, NULL);
    else
        run_job(&jobs[1]);
    if (jobs[0].is_done && jobs[1].is_done) return true;
    *error = jobs[jobs[0].is_done].error;
    for (Part part = first; part < end; part++) LLVMDisposeMemoryBuffer(objects[part]);
    return false;
}

bool print_llvm(const IrModule *module, const Target *target, FILE *out, BmodError *error) {
    Unit unit = unit_new(target, true);
    for (int i = 0; i < module->functions.count; i++) emit_llvm_function(unit.llvm, module, i);
    emit_llvm_model(unit.llvm, module);
    bool is_done = run_passes(&unit, error);
    char *text = LLVMPrintModuleToString(unit.llvm);
    fputs(text, out);
    LLVMDisposeMessage(text);
    unit_free(&unit);
    return is_done;
}
