#include "driver/subject/elf_symbols.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "driver/base/input.h"

#define LARGEST_FILE ((size_t)256 << 20)

struct reader {
    const char *bytes; /* followed by a NUL, so that every name ends */
    size_t length;
    bool narrow;
    uint64_t sections, section_count;
    struct elf_symbol *symbols;
    size_t count;
};

/* A member of the Elf32_TYPE or Elf64_TYPE at an offset in the file. */
#define MEMBER_OF(reader, at, type, member) \
    number_at(reader, (at) + offsetof(type, member), sizeof((type *)0)->member)
#define MEMBER(reader, at, type, member)                            \
    ((reader)->narrow ? MEMBER_OF(reader, at, Elf32_##type, member) \
                      : MEMBER_OF(reader, at, Elf64_##type, member))
#define SIZE_OF(reader, type) ((reader)->narrow ? sizeof(Elf32_##type) : sizeof(Elf64_##type))
#define SECTION(reader, index, member) \
    MEMBER(reader, (reader)->sections + SIZE_OF(reader, Shdr) * (index), Shdr, member)

static const char *bytes_at(const struct reader *reader, uint64_t at, uint64_t size)
{
    return at <= reader->length && size <= reader->length - at ? reader->bytes + at : NULL;
}

/* What lies outside the file reads as 0. */
static uint64_t number_at(const struct reader *reader, uint64_t at, size_t size)
{
    uint64_t number = 0;
    const char *bytes = bytes_at(reader, at, size);
    if (bytes)
        memcpy(&number, bytes, size);
    return number;
}

static void read_symbol(struct reader *reader, uint64_t at, uint64_t names, bool exported)
{
    uint64_t home = MEMBER(reader, at, Sym, st_shndx);
    struct elf_symbol symbol = {
        .name = bytes_at(reader, names + MEMBER(reader, at, Sym, st_name), 1),
        .address = MEMBER(reader, at, Sym, st_value),
        .size = MEMBER(reader, at, Sym, st_size),
        .is_variable = ELF64_ST_TYPE(MEMBER(reader, at, Sym, st_info)) == STT_OBJECT,
        .is_exported = exported,
    };
    if (!symbol.name || home == SHN_UNDEF || home >= reader->section_count)
        return;
    uint64_t offset = symbol.address - SECTION(reader, home, sh_addr);
    if (symbol.is_variable && SECTION(reader, home, sh_type) != SHT_NOBITS)
        symbol.value = bytes_at(reader, SECTION(reader, home, sh_offset) + offset, symbol.size);
    APPEND(reader->symbols, reader->count, symbol);
}

static void read_table(struct reader *reader, uint64_t type)
{
    uint64_t index = 0;
    while (index < reader->section_count && SECTION(reader, index, sh_type) != type)
        index++;
    uint64_t start = SECTION(reader, index, sh_offset), size = SECTION(reader, index, sh_size);
    if (index == reader->section_count || !bytes_at(reader, start, size))
        return;
    uint64_t names_index = SECTION(reader, index, sh_link);
    uint64_t names = SECTION(reader, names_index, sh_offset);
    for (uint64_t at = start; at < start + size; at += SIZE_OF(reader, Sym))
        read_symbol(reader, at, names, type == SHT_DYNSYM);
}

static bool runs_here(uint64_t machine)
{
#ifdef __aarch64__
    return machine == EM_AARCH64;
#else
    return machine == EM_X86_64 || machine == EM_386;
#endif
}

bool elf_symbols_read(const char *path, struct arena *arena, struct elf_symbols *table,
                      struct error *error)
{
    struct reader reader = {0};
    reader.bytes = arena_adopt(arena, input_read_file(path, LARGEST_FILE, &reader.length));
    if (!reader.bytes)
        return fail(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (reader.length < sizeof(Elf32_Ehdr) || memcmp(reader.bytes, ELFMAG, SELFMAG) != 0)
        return fail(error, STATUS_BAD_INPUT, "%s is not compiled code for Linux (ELF)", path);
    reader.narrow = reader.bytes[EI_CLASS] == ELFCLASS32;
    reader.sections = MEMBER(&reader, 0, Ehdr, e_shoff);
    reader.section_count = MEMBER(&reader, 0, Ehdr, e_shnum);
    read_table(&reader, SHT_DYNSYM);
    read_table(&reader, SHT_SYMTAB);
    *table = (struct elf_symbols){
        .is_32_bit = reader.narrow,
        .is_library = MEMBER(&reader, 0, Ehdr, e_type) == ET_DYN,
        .is_foreign = !runs_here(MEMBER(&reader, 0, Ehdr, e_machine)),
        .symbols = arena_adopt(arena, reader.symbols),
        .count = reader.count,
    };
    return true;
}

const struct elf_symbol *elf_symbols_find(const struct elf_symbols *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (strcmp(table->symbols[i].name, name) == 0)
            return &table->symbols[i];
    return NULL;
}
