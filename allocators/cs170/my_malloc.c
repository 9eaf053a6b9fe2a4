#include "my_malloc.h"

#include <stdio.h>

#include "records.h"

static _Alignas(RECORD_ALIGNMENT) unsigned char memory[MAX_MALLOC_SIZE];

void InitMyMalloc(void)
{
    free_list = record_make(memory, sizeof memory);
}

void *MyMalloc(int size)
{
    return size > 0 ? records_take(rounded_size((size_t)size)) : NULL;
}

void MyFree(void *buffer)
{
    if (buffer)
        records_give(record_of(buffer));
}

void PrintMyMallocFreeList(void)
{
    for (struct record *record = free_list; record; record = record->next)
        printf("block: %p\n\tsize: %zu\n\tnext: %p\n\tprev: %p\n\tbuffer: %p\n", (void *)record,
               record->size, (void *)record->next, (void *)record->prev, (void *)record->buffer);
}
