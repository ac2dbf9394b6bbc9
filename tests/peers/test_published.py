"""Keys from real ceremonies, against the verification keys published with them."""

from fixtures import PUBLISHED, published
from peer_case import PeerCase, read_json
from tools import proofhouse


class Published(PeerCase):
    def test_our_proofs_verify_under_the_published_key(self):
        for name in PUBLISHED:
            folder = published(name)
            for backend in ("auto", "portable"):
                with self.subTest(name=name, backend=backend):
                    self.prove(folder / "key.zkey", folder, "--backend", backend)
                    self.assert_snarkjs_accepts(folder / "vk.json")
                    self.assert_we_accept(folder / "vk.json")

    def test_we_export_the_published_key(self):
        for name in PUBLISHED:
            with self.subTest(name=name):
                proofhouse("export-vk", published(name) / "key.zkey", self.vk)
                self.assertEqual(read_json(self.vk), read_json(published(name) / "vk.json"))
