#include "base/suggest.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum {
    LONGEST = 63, /* longer words are compared by their start */
};

static bool alike(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, whatever the letter case. */
static int64_t edit_distance(const char *a, const char *b)
{
    const int64_t rows = (int64_t)strnlen(a, LONGEST), columns = (int64_t)strnlen(b, LONGEST);
    int64_t cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (int64_t i = 0; i <= rows; i++) {
        for (int64_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = tl_min(tl_min(cost[i - 1][j], cost[i][j - 1]) + 1,
                                cost[i - 1][j - 1] + !alike(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) && alike(a[i - 2], b[j - 1]))
                cost[i][j] = tl_min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

/* An abbreviation ("chol") ranks between one slip and two. */
static int64_t remoteness(const char *word, const char *name)
{
    const int64_t half_edits = 2 * edit_distance(word, name);
    return strlen(word) >= 3 && strcasestr(name, word) ? tl_min(half_edits, 3) : half_edits;
}

const char *tl_nearest_name(const char *word, const char *const *names, size_t count)
{
    const char *nearest = NULL;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const int64_t distance = remoteness(word, names[i]);
        if (distance < least) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}
