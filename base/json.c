#include "base/json.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "base/text_input.h"

#include <stdlib.h>
#include <string.h>

typedef TL_ARRAY(char) characters;

json_t *tl_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    characters converted = {0};
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (*byte >= 0x80)
            TL_APPEND(converted, (char)(0xc0 | *byte >> 6));
        TL_APPEND(converted, (char)(*byte >= 0x80 ? *byte & 0xbf : *byte));
    }
    string = json_stringn(converted.items, converted.count);
    free(converted.items);
    return string;
}

static void append_line(characters *document, const char *text)
{
    json_t *const line = tl_json_text(text);
    const size_t length = json_string_length(line);
    TL_RESERVE(*document, document->count + length + 2);
    memcpy(document->items + document->count, json_string_value(line), length);
    document->count += length;
    document->items[document->count++] = '\n';
    json_decref(line);
}

static bool read_document(const char *path, characters *document, tl_error *error)
{
    tl_text_input *input;
    if (!tl_text_input_open(path, &input, error))
        return false;
    tl_line line;
    bool ok;
    while ((ok = tl_text_input_read(input, &line, error)) && line.text) {
        if (document->count + line.length > TL_MAX_JSON_BYTES) {
            ok = TL_FAIL(error, TL_EXIT_USAGE, "%s: a JSON file may have at most 16 MiB", path);
            break;
        }
        append_line(document, line.text);
    }
    tl_text_input_close(input);
    if (ok && (!document->items || !document->items[strspn(document->items, " \t\n")]))
        return TL_FAIL(error, TL_EXIT_USAGE, "%s: the file is empty; it should hold JSON", path);
    return ok;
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
    characters document = {0};
    *json = NULL;
    if (read_document(path, &document, error)) {
        json_error_t problem;
        *json = json_loadb(document.items, document.count, JSON_REJECT_DUPLICATES, &problem);
        if (!*json)
            tl_error_set(error, TL_EXIT_USAGE, "%s:%d: not valid JSON: %s%s", path, problem.line,
                         problem.text, remedy(document.items, (size_t)problem.position));
    }
    free(document.items);
    return *json != NULL;
}
