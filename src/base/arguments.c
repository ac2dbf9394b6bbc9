#include "base/arguments.h"

#include "base/quantity.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

/* getopt_long returns this plus the index for a long option, and the letter for a short one. */
enum { FIRST_LONG_CODE = 256, OPERAND_CODE = 1 };

/* Moves on by `count` words, and has getopt start afresh there. */
static void skip_words(ph_argument_parser *parser, int count)
{
    parser->words += count;
    parser->word_count -= count;
    parser->previous = NULL;
    optind = 0;
}

void ph_arguments_start(ph_argument_parser *parser, char **argv, ph_value_rule rule)
{
    /* "-" has getopt return operands in order, whatever POSIXLY_CORRECT says. ":" silences it. */
    *parser = (ph_argument_parser){.rule = rule, .words = argv, .letters = "-:"};
    while (argv[parser->word_count])
        parser->word_count++;
    optind = 0;
}

void ph_arguments_add(ph_argument_parser *parser, ph_option_syntax option)
{
    assert(parser->option_count < PH_MOST_OPTIONS && option.value_count <= PH_MOST_OPTION_VALUES);
    const size_t index = parser->option_count++;
    option.name += strspn(option.name, "-");
    parser->options[index] = option;
    parser->long_options[index] =
        (struct option){option.name, option.value_count ? required_argument : no_argument, NULL,
                        FIRST_LONG_CODE + (int)index};
    if (option.letter) {
        char *end = strchr(parser->letters, '\0');
        end[0] = option.letter;
        end[1] = option.value_count ? ':' : '\0';
    }
}

/* Sets the name as it was typed, and returns the option that has exactly that name, or null. */
static const ph_option_syntax *identify(ph_argument *argument, const ph_argument_parser *parser,
                                        int code)
{
    const char *word = argument->word;
    if (word[1] == '-') {
        snprintf(argument->name, sizeof argument->name, "%.*s", (int)strcspn(word, "="), word);
        const ph_option_syntax *option =
            code >= FIRST_LONG_CODE ? &parser->options[code - FIRST_LONG_CODE] : NULL;
        return option && strcmp(option->name, argument->name + 2) == 0 ? option : NULL;
    }
    /* getopt reads bytes, so add the rest of a UTF-8 character. */
    const char *letter = strchr(word + 1, code);
    int length = 1;
    while ((letter[length] & 0xc0) == 0x80)
        length++;
    snprintf(argument->name, sizeof argument->name, "-%.*s", length, letter);
    for (size_t i = 0; i < parser->option_count; i++) {
        if (parser->options[i].letter == *letter)
            return &parser->options[i];
    }
    return NULL;
}

/* A request for help is granted even with a value, as in --help=all. */
static ph_status refuse_value(ph_argument *argument, ph_argument_parser *parser,
                              const ph_option_syntax *option, ph_error *error)
{
    if (strcmp(option->name, "help") != 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "--%s takes no value", option->name);
    argument->id = option->id;
    skip_words(parser, 1);
    return PH_OK;
}

/* getopt has found the first value, or null. Any others are the words that follow it. */
static ph_status take_values(ph_argument *argument, const ph_argument_parser *parser,
                             unsigned count, const char *first, ph_error *error)
{
    const bool is_checked = parser->rule == PH_CHECKED_VALUES;
    for (unsigned i = 0; i < count; i++) {
        const char *value = i == 0 ? first : parser->words[optind++];
        const bool is_own_word = value == parser->words[optind - 1];
        if (value && is_checked && !is_own_word && argument->word[1] != '-' && value[0] == '=')
            value++;
        if (!value || (is_checked && (!*value || (is_own_word && strncmp(value, "--", 2) == 0))))
            return count == 1 ? ph_fail(error, PH_BAD_ARGUMENT, "%s needs a value", argument->name)
                              : ph_fail(error, PH_BAD_ARGUMENT, "%s needs %u values",
                                        argument->name, count);
        argument->values[i] = value;
    }
    return PH_OK;
}

static ph_status take_option(ph_argument *argument, ph_argument_parser *parser, int code,
                             ph_error *error)
{
    const bool has_failed = code == '?' || code == ':';
    const ph_option_syntax *option = identify(argument, parser, has_failed ? optopt : code);
    argument->kind = PH_ARGUMENT_OPTION;
    if (option && code == '?')
        return refuse_value(argument, parser, option, error);
    if (!option && parser->previous && (optopt == '-' || optopt == '='))
        return refuse_value(argument, parser, parser->previous, error);
    if (!option) {
        argument->kind = PH_ARGUMENT_UNKNOWN_OPTION;
        skip_words(parser, 1);
        return PH_OK;
    }
    argument->id = option->id;
    PH_TRY(take_values(argument, parser, option->value_count, has_failed ? NULL : optarg, error));
    parser->previous = option;
    if (optind > 1) /* Otherwise more letters follow in the same word. */
        skip_words(parser, optind - 1);
    return PH_OK;
}

ph_status ph_arguments_next(ph_argument *argument, ph_argument_parser *parser, ph_error *error)
{
    *argument = (ph_argument){.kind = PH_ARGUMENT_END};
    if (parser->word_count < 2)
        return PH_OK;
    argument->word = parser->words[1];
    const int code = parser->is_past_separator
                         ? OPERAND_CODE
                         : getopt_long(parser->word_count, parser->words, parser->letters,
                                       parser->long_options, NULL);
    if (code != OPERAND_CODE && code != -1)
        return take_option(argument, parser, code, error);
    argument->kind = code == OPERAND_CODE ? PH_ARGUMENT_OPERAND : PH_ARGUMENT_SEPARATOR;
    parser->is_past_separator |= code == -1;
    skip_words(parser, 1);
    return PH_OK;
}

ph_status ph_option_count(unsigned *count, const char *name, const char *text, unsigned least,
                          unsigned most, ph_error *error)
{
    uint64_t value = 0;
    if (!ph_parse_count(&value, text) || value < least || value > most)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s takes a number from %u to %u, not \"%s\"", name,
                       least, most, text);
    *count = (unsigned)value;
    return PH_OK;
}

ph_status ph_option_bytes(uint64_t *bytes, const char *name, const char *text, ph_error *error)
{
    if (!ph_parse_bytes(bytes, text) || *bytes == 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "%s takes a size such as 512M or 8G, not \"%s\"",
                       name, text);
    return PH_OK;
}
