"""What the service does with Filecoin's development keys. tests/cli has the other cases."""

from server import Server

from filecoin import COUNTS_2KIB, FilecoinTest, write_hollow_params


class Keys(FilecoinTest):
    def test_a_development_key_is_logged_and_refused_if_published_ones_are_required(self):
        write_hollow_params(self.params, COUNTS_2KIB)
        required = {"FIL_PROOFS_VERIFY_PRODUCTION_PARAMS": "1"}
        server = Server(self.folder, "--keys", "cache", variables=required)
        self.addCleanup(server.process.wait)
        self.addCleanup(server.process.terminate)
        self.assertIn("the 2KiB PoRep key is for development", server.log)
        self.assertIn("missing keys for 2KiB sectors: ", server.log)
        reply = server.post(self.params.stem, self.read("c1.json"))
        self.assertIn("is not the published PoRep key", reply.text)
