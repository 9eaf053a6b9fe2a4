/* The threads never end: a child process is killed when the thread that started it does. */
#include "driver/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*task)(void *context, size_t index);
    void *context;
    size_t count, started, finished, threads;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .threads = 1};

static _Thread_local bool inside_task;

/* Called, and returns, with the lock held. */
static void take_tasks(void)
{
    while (pool.started < pool.count) {
        size_t index = pool.started++;
        pthread_mutex_unlock(&pool.lock);
        inside_task = true;
        pool.task(pool.context, index);
        inside_task = false;
        pthread_mutex_lock(&pool.lock);
        if (++pool.finished == pool.count)
            pthread_cond_broadcast(&pool.changed);
    }
}

static _Noreturn void *serve(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        take_tasks();
        pthread_cond_wait(&pool.changed, &pool.lock);
    }
}

void parallel_for(size_t count, void (*task)(void *context, size_t index), void *context)
{
    if (inside_task || count < 2) {
        for (size_t i = 0; i < count; i++)
            task(context, i);
        return;
    }
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
    pthread_t thread;

    pthread_mutex_lock(&pool.lock);
    while (pool.threads < cores && pool.threads < count &&
           pthread_create(&thread, NULL, serve, NULL) == 0)
        pool.threads++;
    pool.task = task;
    pool.context = context;
    pool.count = count;
    pool.started = pool.finished = 0;
    pthread_cond_broadcast(&pool.changed);
    take_tasks();
    while (pool.finished < pool.count)
        pthread_cond_wait(&pool.changed, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
