/* Preloaded, it presses Ctrl-C as soon as the call that TILELAB_CTRL_C_AFTER names has returned. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static void after(const char *call)
{
    const char *const chosen = getenv("TILELAB_CTRL_C_AFTER");
    if (chosen && strcmp(chosen, call) == 0)
        kill(-getsid(0), SIGINT); /* the command leads its session, and its group */
}

/* Only SimGrid sets a handler of SIGINT this way. */
EXPORTED sighandler_t signal(int sig, sighandler_t handler)
{
    const sighandler_t earlier = NEXT(signal)(sig, handler);
    if (sig == SIGINT && handler != SIG_DFL)
        after("signal");
    return earlier;
}

EXPORTED int open(const char *file, int oflag, ...)
{
    va_list rest;
    va_start(rest, oflag);
    const int descriptor = NEXT(open)(file, oflag, oflag & O_CREAT ? va_arg(rest, mode_t) : 0);
    va_end(rest);
    if (strstr(file, ".part"))
        after("open");
    return descriptor;
}

EXPORTED int mkstemp(char *template)
{
    const int descriptor = NEXT(mkstemp)(template);
    after("mkstemp");
    return descriptor;
}

EXPORTED pid_t fork(void)
{
    const pid_t child = NEXT(fork)();
    if (child == 0)
        after("fork");
    return child;
}
