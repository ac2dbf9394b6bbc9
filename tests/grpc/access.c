/* Addresses and lists of networks. These tests open no socket. */
#include "grpc/access.h"

#include "base/check.h"
#include "base/integer.h"

static bool admits(const char *allow, const char *peer_text)
{
    ph_grpc_access access;
    ph_endpoint peer;
    ph_error error;
    assert_int_equal(ph_grpc_access_parse(&access, "127.0.0.1:1", allow, &error), PH_OK);
    assert_int_equal(ph_resolve_tcp(&peer, peer_text, "", &error), PH_OK);
    return ph_grpc_admits(&access, &peer);
}

static void a_peer_must_be_in_a_listed_network(void **state)
{
    (void)state;
    static const struct {
        const char *allow;
        const char *peer;
        bool is_admitted;
    } CASES[] = {
        {"192.0.2.0/25", "192.0.2.127:1", true},
        {"192.0.2.0/25", "192.0.2.128:1", false},
        {"192.0.2.0/25", "127.0.0.1:1", false},
        {"192.0.2.0/25", "[::ffff:192.0.2.1]:1", true},
        {"192.0.2.7", "192.0.2.7:1", true},
        {"192.0.2.7", "192.0.2.6:1", false},
        {"192.0.2.7, 2001:db8::/33,", "[2001:db8:7fff::1]:1", true},
        {"192.0.2.7, 2001:db8::/33,", "[2001:db8:8000::1]:1", false},
        {"0.0.0.0/0", "192.0.2.1:1", true},
        {"0.0.0.0/0", "[2001:db8::1]:1", false},
        {"::/0", "[2001:db8::1]:1", true},
        {"::/0", "192.0.2.1:1", false},
    };
    for (size_t i = 0; i < PH_LENGTH(CASES); i++) {
        if (admits(CASES[i].allow, CASES[i].peer) != CASES[i].is_admitted)
            fail_msg("%s under %s", CASES[i].peer, CASES[i].allow);
    }
}

static void refusals_name_their_cause(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"0.0.0.0:9820", NULL, "not a loopback address"},
        {"[::]:9820", NULL, "not a loopback address"},
        {"192.0.2.1:9820", NULL, "--grpc-allow"},
        {"192.0.2.1:9820", " , ", "the list is empty"},
        {"192.0.2.1:9820", "192.0.2.1/24", "bits set after its prefix"},
        {"192.0.2.1:9820", "192.0.2.0/33", "\"192.0.2.0/33\" is not a network"},
        {"192.0.2.1:9820", "192.0.2.0/", "is not a network"},
        {"192.0.2.1:9820", "::1,example", "\"example\" is not a network"},
        {"unix:///a.sock", "127.0.0.1", "is for TCP"},
        {"unix://a.sock", NULL, "takes unix:///PATH or HOST:PORT"},
        {"unix:", NULL, "takes unix:///PATH or HOST:PORT"},
        {"/a.sock", NULL, "takes unix:///PATH or HOST:PORT"},
        {"127.0.0.1", NULL, "takes unix:///PATH or HOST:PORT"},
        {"http://127.0.0.1:9820", NULL, "takes unix:///PATH or HOST:PORT"},
    };
    for (size_t i = 0; i < PH_LENGTH(CASES); i++) {
        ph_grpc_access access;
        ph_error error;
        assert_int_equal(ph_grpc_access_parse(&access, CASES[i][0], CASES[i][1], &error),
                         PH_BAD_ARGUMENT);
        assert_contains(error.message, CASES[i][2]);
    }
}

static void addresses_are_shown_as_clients_take_them(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"unix:///a/b.sock", NULL, "unix:///a/b.sock"},
        {"unix:/a/b.sock", NULL, "unix:///a/b.sock"},
        {"unix:b.sock", NULL, "unix:b.sock"},
        {"[::1]:9820", NULL, "[::1]:9820"},
        {"0.0.0.0:9820", "192.0.2.0/24", "0.0.0.0:9820"},
    };
    for (size_t i = 0; i < PH_LENGTH(CASES); i++) {
        ph_grpc_access access;
        ph_error error;
        assert_int_equal(ph_grpc_access_parse(&access, CASES[i][0], CASES[i][1], &error), PH_OK);
        assert_string_equal(access.address.text, CASES[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_peer_must_be_in_a_listed_network),
        cmocka_unit_test(refusals_name_their_cause),
        cmocka_unit_test(addresses_are_shown_as_clients_take_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
