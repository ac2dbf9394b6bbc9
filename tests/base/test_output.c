#include "base/output.h"
#include "folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static ph_error error;

static ph_output start(const char *path, bool may_replace)
{
    ph_output output;
    assert_int_equal(ph_output_open(&output, path, may_replace, &error), PH_OK);
    assert_int_equal(ph_output_reserve(&output, 4096, &error), PH_OK);
    assert_int_equal(ph_output_write(&output, "new", 3, &error), PH_OK);
    return output;
}

static ph_status finish(ph_output output)
{
    const ph_status status = ph_output_commit(&output, 1, &error);
    ph_output_close(&output);
    return status;
}

static mode_t mode_of(const char *path)
{
    struct stat about;
    assert_int_equal(lstat(path, &about), 0);
    return about.st_mode;
}

static void the_target_changes_only_on_commit(void **state)
{
    (void)state;
    write_text("file", "the old text");
    const ph_output output = start("file", true);
    assert_file_holds("file", "the old text");
    assert_int_equal(finish(output), PH_OK);
    assert_file_holds("file", "new");
    assert_int_equal(count_entries("."), 1);
}

static void closing_discards_everything(void **state)
{
    (void)state;
    ph_output output = start("file", true);
    ph_output_close(&output);
    ph_output_close(&output);
    assert_int_equal(count_entries("."), 0);
}

static void a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(void **state)
{
    (void)state;
    const mode_t previous = umask(027);
    assert_int_equal(finish(start("file", true)), PH_OK);
    assert_int_equal(mode_of("file"), S_IFREG | 0640);
    assert_int_equal(chmod("file", 0604), 0);
    assert_int_equal(finish(start("file", true)), PH_OK);
    assert_int_equal(mode_of("file"), S_IFREG | 0604);
    umask(previous);
}

static void links_are_followed_even_to_a_file_that_is_not_there_yet(void **state)
{
    (void)state;
    write_text("inner/old", "old");
    assert_int_equal(symlink("inner/second", "first"), 0);
    assert_int_equal(symlink("old", "inner/second"), 0);
    assert_int_equal(symlink("inner/absent", "dangling"), 0);
    assert_int_equal(finish(start("first", true)), PH_OK);
    assert_int_equal(finish(start("dangling", false)), PH_OK);
    assert_file_holds("inner/old", "new");
    assert_file_holds("inner/absent", "new");
    assert_true(S_ISLNK(mode_of("first")) && S_ISLNK(mode_of("dangling")));
    assert_int_equal(count_entries("inner"), 3);
}

static void a_file_that_may_not_be_replaced_survives_a_race(void **state)
{
    (void)state;
    ph_output output = start("file", false);
    write_text("file", "theirs");
    assert_int_equal(finish(output), PH_FILE_EXISTS);
    assert_int_equal(ph_output_open(&output, "file", false, &error), PH_FILE_EXISTS);
    ph_output_close(&output);
    assert_file_holds("file", "theirs");
    assert_int_equal(count_entries("."), 1);
}

static void a_failure_of_one_output_holds_back_the_other(void **state)
{
    (void)state;
    write_text("first", "old");
    assert_int_equal(mkdir("inner", 0777), 0);
    ph_output outputs[] = {start("first", true), start("inner/second", true)};
    assert_int_equal(close(outputs[1].descriptor), 0);
    assert_int_equal(ph_output_commit(outputs, 2, &error), PH_IO_ERROR);
    assert_contains(error.message, "inner/second");
    ph_output_close(&outputs[0]);
    ph_output_close(&outputs[1]);
    assert_file_holds("first", "old");
    assert_int_equal(count_entries(".") + count_entries("inner"), 2);
}

static void a_pipe_is_written_and_not_replaced(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", 0666), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    assert_int_equal(finish(start("pipe", false)), PH_OK);
    char text[8] = "";
    assert_int_equal(read(reader, text, sizeof text), 3);
    assert_true(S_ISFIFO(mode_of("pipe")));
    close(reader);
}

static void paths_collide_when_they_lead_to_one_file(void **state)
{
    (void)state;
    write_text("inner/file", "");
    assert_int_equal(symlink("inner", "alias"), 0);
    assert_int_equal(symlink("inner/absent", "dangling"), 0);
    assert_int_equal(ph_output_must_spare("alias/file", "inner/file", &error), PH_BAD_ARGUMENT);
    assert_int_equal(ph_output_must_spare("alias/absent", "dangling", &error), PH_BAD_ARGUMENT);
    assert_int_equal(ph_output_must_spare("file", "inner/file", &error), PH_OK);
    assert_int_equal(ph_output_must_spare("/dev/null", "/dev/null", &error), PH_OK);
}

/* The linker sends the library's calls here, to imitate a system that cannot link unnamed files. */
static bool has_unnamed_files = true;
int real_access(const char *path, int mode) __asm__("__real_access");
int wrapped_access(const char *path, int mode) __asm__("__wrap_access");

int wrapped_access(const char *path, int mode)
{
    if (has_unnamed_files || strcmp(path, "/proc/self/fd") != 0)
        return real_access(path, mode);
    errno = ENOENT;
    return -1;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        folder_test(the_target_changes_only_on_commit),
        folder_test(closing_discards_everything),
        folder_test(a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode),
        folder_test(links_are_followed_even_to_a_file_that_is_not_there_yet),
        folder_test(a_file_that_may_not_be_replaced_survives_a_race),
        folder_test(a_failure_of_one_output_holds_back_the_other),
        folder_test(a_pipe_is_written_and_not_replaced),
        folder_test(paths_collide_when_they_lead_to_one_file),
    };
    const int failures = cmocka_run_group_tests_name("unnamed temporaries", tests, NULL, NULL);
    has_unnamed_files = false;
    return failures + cmocka_run_group_tests_name("named temporaries", tests, NULL, NULL);
}
