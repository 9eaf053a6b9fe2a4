#include <stddef.h>

#define malloc(size) mymalloc(size)
#define free(payload) myfree(payload)
typedef size_t count_t;
