/* codegen/symbols.h: the functions that code compiled in memory may call, by name. The build lists them,
 * so they need be no exports of the program or the library. */
#ifndef BMOD_CODEGEN_SYMBOLS_H
#define BMOD_CODEGEN_SYMBOLS_H

typedef struct {
    const char *name;
    void (*address)(void);
} RuntimeSymbol;

/* Every bmod_rt_* function. The last entry has no name. */
extern const RuntimeSymbol runtime_symbols[];

#endif
