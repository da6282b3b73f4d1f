/* Stands for the init of a distribution built for x86-64-v3. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_handover(void)
{
    mkdir("/sys", 0755);
    mount("sysfs", "/sys", "sysfs", 0, NULL);
    if (access("/sys/firmware/acpi/tables/ISAC", F_OK) == 0)
        puts("an earlier guard was told to continue");
}

int main(void)
{
    __asm__ volatile("vpbroadcastd %xmm0, %ymm0");
    print_handover();
    puts("the real init is running");
    fflush(stdout);
    for (;;)
        pause();
}
