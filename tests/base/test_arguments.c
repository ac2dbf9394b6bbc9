#include "base/arguments.h"
#include "base/integer.h"
#include "check.h"

#include <stdio.h>
#include <stdlib.h>

static const ph_option_syntax OPTIONS[] = {{"--name", 'n', 1, 0},
                                           {"names", 0, 1, 1},
                                           {"verbose", 'v', 0, 2},
                                           {"range", 'r', 2, 3},
                                           {"help", 'h', 0, 4}};

static void describe(FILE *out, const ph_argument *argument)
{
    if (argument->kind == PH_ARGUMENT_OPERAND)
        fprintf(out, "[%s]", argument->word);
    else if (argument->kind == PH_ARGUMENT_SEPARATOR)
        fputs("(separator)", out);
    else if (argument->kind == PH_ARGUMENT_UNKNOWN_OPTION)
        fprintf(out, "(unknown %s)", argument->name);
    else
        fprintf(out, "(%s", OPTIONS[argument->id].name + strspn(OPTIONS[argument->id].name, "-"));
    if (argument->kind != PH_ARGUMENT_OPTION)
        return;
    for (unsigned i = 0; i < OPTIONS[argument->id].value_count; i++)
        fprintf(out, " <%s>", argument->values[i]);
    fputc(')', out);
}

/* `line` has | between its words. `expected` lists what is read, and then any message. */
static void expect(ph_value_rule rule, const char *line, const char *expected)
{
    char *copy = strdup(line);
    char *rest = copy;
    char *argv[16] = {"program"};
    for (size_t i = 1; rest; i++)
        argv[i] = strsep(&rest, "|");
    ph_argument_parser parser;
    ph_arguments_start(&parser, argv, rule);
    for (size_t i = 0; i < PH_LENGTH(OPTIONS); i++)
        ph_arguments_add(&parser, OPTIONS[i]);

    char found[256] = "";
    FILE *out = fmemopen(found, sizeof found, "w");
    ph_argument argument;
    ph_error error = {""};
    while (ph_arguments_next(&argument, &parser, &error) == PH_OK &&
           argument.kind != PH_ARGUMENT_END)
        describe(out, &argument);
    fputs(error.message, out);
    fclose(out);
    free(copy);
    assert_string_equal(found, expected);
}

static void checked(const char *line, const char *expected)
{
    expect(PH_CHECKED_VALUES, line, expected);
}

static void a_value_has_five_spellings(void **state)
{
    (void)state;
    static const char *const lines[] = {"--name=a=b", "--name|a=b", "-n=a=b", "-n|a=b", "-na=b"};
    for (size_t i = 0; i < PH_LENGTH(lines); i++)
        checked(lines[i], "(name <a=b>)");
    checked("-vn=a|-vvn|b", "(verbose)(name <a>)(verbose)(verbose)(name <b>)");
    checked("-n==a|-n|=a|--name==a", "(name <=a>)(name <=a>)(name <=a>)");
    checked("--range=1|2|x|-r|3|-4", "(range <1> <2>)[x](range <3> <-4>)");
}

static void options_stand_anywhere_before_the_separator(void **state)
{
    (void)state;
    const char *line = "a|-v|-||--|-v|--|b";
    const char *expected = "[a](verbose)[-][](separator)[-v][--][b]";
    checked(line, expected);
    setenv("POSIXLY_CORRECT", "1", 1);
    checked(line, expected);
    unsetenv("POSIXLY_CORRECT");
}

static void names_are_never_abbreviated(void **state)
{
    (void)state;
    checked("--verb|--ran|a", "(unknown --verb)(unknown --ran)[a]");
    checked("--nam=secret|--verb=1|--ran", "(unknown --nam)(unknown --verb)(unknown --ran)");
    checked("--names=a|--name=b", "(names <a>)(name <b>)");
    checked("--=a|---name", "(unknown --)(unknown ---name)");
    checked("-vzsecret|-:|-?|-\xc3\xa9z",
            "(verbose)(unknown -z)(unknown -:)(unknown -?)(unknown -\xc3\xa9)");
}

static void mistakes_are_named_without_the_value(void **state)
{
    (void)state;
    checked("--name", "--name needs a value");
    checked("--name=", "--name needs a value");
    checked("-n=", "-n needs a value");
    checked("-vn|--verbose", "(verbose)-n needs a value");
    checked("--range=secret", "--range needs 2 values");
    checked("--verbose=secret", "--verbose takes no value");
    checked("-v=secret", "(verbose)--verbose takes no value");
    checked("--name=--verbose|--help=all|a", "(name <--verbose>)(help)[a]");
}

static void literal_values_may_be_any_text(void **state)
{
    (void)state;
    expect(PH_LITERAL_VALUES, "--name=|-n|--|-n=a|-r||--verbose",
           "(name <>)(name <-->)(name <=a>)(range <> <--verbose>)");
    expect(PH_LITERAL_VALUES, "-n", "-n needs a value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_has_five_spellings),
        cmocka_unit_test(options_stand_anywhere_before_the_separator),
        cmocka_unit_test(names_are_never_abbreviated),
        cmocka_unit_test(mistakes_are_named_without_the_value),
        cmocka_unit_test(literal_values_may_be_any_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
