/* The symbols of an ELF file of either word size, read without loading it. */
#ifndef SUBJECT_ELF_SYMBOLS_H
#define SUBJECT_ELF_SYMBOLS_H

#include <stdint.h>

#include "driver/base/error.h"
#include "driver/base/memory.h"

struct elf_symbol {
    const char *name;
    uint64_t address, size;
    bool is_variable;
    bool is_exported;  /* from the dynamic table, and not the full one */
    const void *value; /* a variable's `size` initial bytes, unaligned; NULL if the file has none */
};

/* Only what the file defines. */
struct elf_symbols {
    bool is_32_bit, is_library;
    bool is_foreign; /* for another family of processors */
    const struct elf_symbol *symbols;
    size_t count;
};

/* The file may hold anything. All that the result points to is in `arena`. */
bool elf_symbols_read(const char *path, struct arena *arena, struct elf_symbols *table,
                      struct error *error);
/* NULL if there is none. */
const struct elf_symbol *elf_symbols_find(const struct elf_symbols *table, const char *name);

#endif
