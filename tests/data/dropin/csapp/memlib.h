void mem_init(void), mem_deinit(void), mem_reset_brk(void);
void *mem_sbrk(int increment);
