"""What `info` says about Filecoin's inputs. Keys are in test_filecoin_published.py."""

from harness import PROVE as PROVE_CIRCOM
from harness import replacing

from filecoin import (
    PROVE,
    SYNTH,
    VERIFY,
    FilecoinTest,
    miners_sector,
    porep_request,
    sealed,
    sealed_in_bincode,
    wrap,
)

BINCODE = sealed_in_bincode()


class Info(FilecoinTest):
    def info(self, name="c1.json"):
        lines = self.succeeds("info", name).stdout.splitlines()
        return dict(line.split(": ", 1) for line in lines)

    def test_a_phase_1_output(self):
        expected = {
            "format": "Filecoin output of seal commit phase 1 (JSON)",
            "kind": "PoRep",
            "sector size": "2KiB",
            "partitions": "1",
            "proof type": "StackedDrg2KiBV1_1",
            "challenges": "not checked, without the miner's id",
        }
        self.assertEqual(self.info(), expected | {"sector number": "7"})
        self.write("c1.json", sealed())
        self.assertEqual(self.info(), expected)

    def test_a_porep_request(self):
        sector = miners_sector("V1_1_Feat_SyntheticPoRep")
        self.write("c1.json", porep_request(sector, miner=1000))
        self.assertEqual(
            self.info(),
            {
                "format": "Filecoin request (JSON)",
                "kind": "PoRep",
                "sector size": "2KiB",
                "partitions": "1",
                "proof type": "StackedDrg2KiBV1_1_Feat_SyntheticPoRep",
                "sector number": "7",
                "miner": "1000",
                "challenges": "those that the network derives",
            },
        )
        self.write("c1.json", porep_request(sector, miner=1001))
        self.refuses(("info", "c1.json"), "replica_id is not the one")

    def test_a_sample_of_each_kind(self):
        titles = {
            "porep": "PoRep",
            "snap": "SnapDeals",
            "window": "WindowPoSt",
            "winning": "WinningPoSt",
        }
        for kind, title in titles.items():
            text = self.succeeds("filecoin", "sample", "2KiB", "-", "--kind", kind).stdout
            self.write("c1.json", text.encode())
            found = self.info()
            self.assertEqual((found["kind"], found["sector size"]), (title, "2KiB"))
            self.assertRegex(found["sample"], "^yes")
            self.assertNotRegex(str(found), r"[0-9a-f]{16}")
            if kind != "porep":
                request = self.read_json("c1.json")
                self.assertEqual(int(found["vanilla proofs"]), len(request["vanilla_proofs"]))
                self.assertEqual(int(found["registered proof"]), request["registered_proof"])

    def test_bincode_is_named_as_such(self):
        """filecoin-proofs' own form lacks the two variants that its API puts first."""
        for content in (BINCODE, BINCODE[8:]):
            self.write("c1.json", content)
            self.assertEqual(
                self.info()["format"], "Filecoin output of seal commit phase 1 (bincode)"
            )
            circom = replacing(PROVE_CIRCOM, "witness.wtns", "c1.json")
            for command in (PROVE, VERIFY, SYNTH, circom):
                self.refuses(command, "c1.json is an output of seal commit phase 1 in bincode")
            for document in (wrap(content), porep_request(content)):
                self.write("c1.json", document)
                self.refuses(SYNTH, "seal commit phase 1 in bincode")
