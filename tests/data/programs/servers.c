/* What servers do, by the name in the first argument. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *read_lines(void *path)
{
    for (;;) {
        FILE *file = fopen(path, "r");
        char *line = NULL;
        for (size_t room; getline(&line, &room, file) > 0; line = NULL)
            free(line);
        free(line);
        fclose(file);
    }
}

static void *flush_streams(void *unused)
{
    for (;;)
        fflush(NULL);
}

static void *allocate_much(void *unused)
{
    return malloc(500000);
}

static int fork_among_streams(char *path)
{
    pthread_t thread;
    pthread_create(&thread, NULL, read_lines, path);
    pthread_create(&thread, NULL, flush_streams, NULL);
    alarm(20);
    for (int forks = 0, status; forks < 300; forks++) {
        if (fork() == 0)
            _exit(fopen("/dev/null", "r") == NULL);
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
    return 0;
}

static pid_t child = -1;

static ssize_t fork_while_writing(void *cookie, const char *bytes, size_t size)
{
    child = fork();
    return size;
}

static void *open_stream(void *unused)
{
    return fopen("/dev/null", "r");
}

static int fork_inside_a_flush(void)
{
    fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){.write = fork_while_writing}));
    fflush(NULL);
    int status;
    if (child != 0)
        return wait(&status) != child || status != 0;
    pthread_t thread;
    alarm(20);
    return pthread_create(&thread, NULL, open_stream, NULL) || pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    free(malloc(1));
    if (strcmp(argv[1], "streams") == 0)
        _exit(fork_among_streams(argv[2]));
    if (strcmp(argv[1], "callback") == 0)
        _exit(fork_inside_a_flush());
    if (strcmp(argv[1], "thread") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, allocate_much, NULL);
        pthread_join(thread, NULL);
    }
    if (strcmp(argv[1], "worker") == 0 && fork() == 0)
        allocate_much(NULL);
    if (strcmp(argv[1], "limited-worker") == 0 && fork() == 0) {
        free(malloc(1));
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0});
        for (int i = 0; i < 10000; i++)
            free(malloc(1));
    }
    wait(NULL);
    return 0;
}
