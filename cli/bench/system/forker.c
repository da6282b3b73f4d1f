/* The parent in the fork, exec and shell rows. fork() costs more in a larger program, so were
 * isacheck-bench the parent, the rows would change whenever it grew.
 *
 * For each count on stdin, forks that many children in turn, and then writes a byte to stdout: 0 if
 * they all succeeded. They execute the arguments, if there are any. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char run_children(size_t count, char **command)
{
    for (int status; count--;) {
        pid_t child = fork();
        if (child == 0)
            exit(command[0] ? execv(command[0], command) : 0);
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
            return 1;
    }
    return 0;
}

int main(__attribute__((unused)) int argc, char **argv)
{
    for (size_t count; read(STDIN_FILENO, &count, sizeof count) == sizeof count;) {
        char failed = run_children(count, argv + 1);
        if (write(STDOUT_FILENO, &failed, 1) != 1)
            return 1;
    }
    return 0;
}
