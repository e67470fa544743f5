#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool warnings_muted;

void tl_error_set(tl_error *error, tl_exit_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void tl_error_prefix(tl_error *error, const char *format, ...)
{
    const tl_error cause = *error;
    char place[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    tl_error_set(error, cause.status, "%s: %s", place, cause.message);
}

int tl_error_report(const tl_error *error)
{
    fprintf(stderr, "tilelab: %s\n", error->message);
    return (int)error->status;
}

void tl_warn(const char *format, ...)
{
    if (warnings_muted)
        return;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "tilelab: warning: %s\n", message);
}

void tl_mute_warnings(bool muted)
{
    warnings_muted = muted;
}
