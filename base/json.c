#include "base/json.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/text_input.h"

#include <stdlib.h>
#include <string.h>

json_t *tl_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    TL_ARRAY(char) converted = {0};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte >= 0x80)
            TL_APPEND(converted, (char)(0xc0 | *byte >> 6));
        TL_APPEND(converted, (char)(*byte >= 0x80 ? *byte & 0xbf : *byte));
    }
    string = json_stringn(converted.items, converted.count);
    free(converted.items);
    return string;
}

/* The usual slips of a hand that edits JSON. `end` follows the token that was refused. */
static const char *remedy(const char *text, size_t end)
{
    if (end == 0)
        return "";
    const char last = text[end - 1];
    size_t before = end - 1;
    while (before > 0 && tl_is_digit(last) && tl_is_digit(text[before - 1]))
        before--;
    if (tl_is_digit(last) && before >= 2 && text[before - 1] == ',' &&
        tl_is_digit(text[before - 2]))
        return "; write a number with a decimal point and no comma";
    while (before > 0 && strchr(" \t\n", text[before - 1]))
        before--;
    if ((last == '}' || last == ']') && before > 0 && text[before - 1] == ',')
        return "; remove the comma before it";
    if (last == '/' || last == '#')
        return "; JSON has no comments";
    if (last == '\'' || last & 0x80 || (last >= 'A' && last <= 'Z') || (last >= 'a' && last <= 'z'))
        return "; names, text and figures with units go in plain double quotes";
    return "";
}

bool tl_json_load(const char *path, json_t **json, tl_error *error)
{
    char *bytes;
    if (!tl_text_input_read_whole(path, &bytes, error))
        return false;
    json_t *const document = tl_json_text(bytes);
    free(bytes);
    const char *const text = json_string_value(document);
    json_error_t problem;
    *json = json_loads(text, JSON_REJECT_DUPLICATES, &problem);
    if (!*json)
        tl_error_set(error, TL_EXIT_USAGE, "%s:%d: not valid JSON: %s%s", path, problem.line,
                     problem.text, remedy(text, (size_t)problem.position));
    json_decref(document);
    return *json != NULL;
}
