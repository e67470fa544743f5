/* A platform's description with its overrides applied, each value checked on its own and kept under
 * its dotted key. A file and --set thus go through the same checks. */
#ifndef TL_PLATFORMS_DESCRIPTION_H
#define TL_PLATFORMS_DESCRIPTION_H

#include "platforms/keys.h"

typedef struct tl_description {
    json_t *values;     /* by dotted key */
    json_t *overridden; /* those of them that --set gave */
    json_t *sources;
} tl_description;

/* Free the description even if this fails. */
bool tl_description_read(const json_t *document, const char *origin, const json_t *overrides,
                         tl_description *description, tl_error *error);
void tl_description_free(tl_description *description);

/* The key that decides `name` for one device or node: the most specific one that has a value. */
tl_key_text tl_description_ruling_key(const tl_description *description, const char *name,
                                      int32_t node, int32_t device);

/* The value of that key as a number (1 for true, 0 for none), or `absent`. */
double tl_description_figure(const tl_description *description, const char *name, int32_t node,
                             int32_t device, double absent);

/* A new document in the form of a platform file. */
json_t *tl_description_document(const tl_description *description);

/* Warns of each override that another key keeps from having its full effect. */
void tl_description_warn_of_masks(const tl_description *description);

#endif
