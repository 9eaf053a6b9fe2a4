/* One line on standard error that rewrites itself, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

void progress_show(double done, const char *what);
void progress_clear(void);

#endif
