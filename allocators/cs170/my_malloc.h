/* The address-ordered allocator under the names of UCSB's CS170, in one static buffer. */
#ifndef MY_MALLOC_H
#define MY_MALLOC_H

/* The buffer's size. Records take some of it. */
#define MAX_MALLOC_SIZE (16 << 20)

/* Makes the buffer one free block. Call it first. */
void InitMyMalloc(void);
/* 8-byte aligned. NULL if `size` is not positive, or no free block is large enough. */
void *MyMalloc(int size);
/* Accepts NULL. */
void MyFree(void *buffer);
/* Prints each free block's record on standard output, lowest address first. */
void PrintMyMallocFreeList(void);

#endif
