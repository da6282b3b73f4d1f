/* Starting processes, and switching between them. */
#include "timing.h"
#include "worker.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static enum child_task task;
static char empty_program[PATH_MAX];

static _Noreturn void do_task(void)
{
    /* The user's environment would change the time: locales are loaded, libraries preloaded. */
    char *const environment[] = {NULL};
    if (task == CHILD_EXECUTES)
        must(empty_program, execle(empty_program, empty_program, NULL, environment));
    if (task == CHILD_RUNS_SHELL)
        must("/bin/sh", execle("/bin/sh", "sh", "-c", "\"$0\"", empty_program, NULL, environment));
    _exit(0);
}

static void fork_and_wait(size_t count)
{
    for (int status; count--;) {
        pid_t child = must("fork", fork());
        if (child == 0)
            do_task();
        must("waitpid", waitpid(child, &status, 0));
        if (status != 0)
            worker_fail("%s failed", empty_program);
    }
}

double start_process(const struct probe *probe)
{
    char self[PATH_MAX] = "";
    must("/proc/self/exe", readlink("/proc/self/exe", self, sizeof self - 1));
    snprintf(empty_program, sizeof empty_program, "%s/system/empty", dirname(self));
    task = probe->kind;
    return time_each(fork_and_wait);
}

/* A token goes round a ring of processes, each of which reads its own working set. */
enum { MAX_RING = 16, TOKEN_SIZE = 4 };
static int ring_size, ring[MAX_RING][2], own_pipe[2];
static size_t working_size;
static const void *working_set;

static void pass_token(int to, int from)
{
    send_bytes(to, TOKEN_SIZE);
    receive_bytes(from, TOKEN_SIZE);
    sum_words(working_set, working_size);
}

static void go_round(size_t count)
{
    while (count--)
        pass_token(ring[0][1], ring[ring_size - 1][0]);
}

/* The same calls and reads with no switch. */
static void go_round_alone(size_t count)
{
    for (count *= (size_t)ring_size; count--;)
        pass_token(own_pipe[1], own_pipe[0]);
}

static _Noreturn void join_ring(int place)
{
    working_set = touched_memory(working_size);
    receive_bytes(ring[place - 1][0], TOKEN_SIZE);
    for (;;)
        pass_token(ring[place][1], ring[place - 1][0]);
}

double context_switch(const struct probe *probe)
{
    ring_size = probe->kind;
    working_size = probe->size;
    must("pipe", pipe(own_pipe));
    for (int place = 0; place < ring_size; place++)
        must("pipe", pipe(ring[place]));
    for (int place = 1; place < ring_size; place++)
        if (fork_peer())
            join_ring(place);
    working_set = touched_memory(working_size);
    return time_beyond(go_round, go_round_alone) / ring_size;
}
