"""PoRep with a miner's id, on sectors that rust-fil-proofs sealed for miner 1000."""

import hashlib
import json

from filecoin import (
    PROVE,
    SYNTH,
    VERIFY,
    FilecoinTest,
    levels,
    miners_sector,
    partitions,
    porep_request,
    public_inputs,
    toy_proof,
    unwrap,
    wrap,
)

MINER = ("--miner", "f01000")
VERSIONS = ("V1", "V1_1", "V1_1_Feat_SyntheticPoRep")


class Miner(FilecoinTest):
    def use(self, version="V1_1"):
        """Gives the bare output."""
        self.write("c1.json", miners_sector(version))
        phase1 = json.loads(unwrap(self.read("c1.json")))
        self.write("proof.bin", toy_proof(public_inputs(phase1, 0)))
        return phase1

    def rewrap(self, phase1):
        self.write("c1.json", wrap(json.dumps(phase1).encode(), SectorNum=7))

    def assert_checked(self, command=(*VERIFY, *MINER)):
        result = self.succeeds(*command)
        self.assertEqual((result.stdout, result.stderr), ("valid\n", ""))

    def test_each_version_passes_for_its_own_miner_only(self):
        for version in VERSIONS:
            with self.subTest(version=version):
                phase1 = self.use(version)
                self.assert_checked()
                self.assertIn("weaker", self.succeeds(*VERIFY).stderr)
                self.rejects((*VERIFY, "--miner=1001"), "replica_id", "sector 7 of miner 1001")
                del phase1["registered_proof"]
                self.rewrap(phase1)
                self.assert_checked()

    def test_each_command_refuses_another_seed_before_it_needs_a_key(self):
        self.vk.unlink()
        for version in VERSIONS:
            phase1 = self.use(version)
            phase1["seed"][31] ^= 0x80
            self.rewrap(phase1)
            for command in (PROVE, VERIFY, SYNTH):
                self.rejects((*command, *MINER), "partition 0, challenge 0: comm_d_proofs opens")

    def test_whatever_the_replica_id_depends_on_must_agree(self):
        for name in ("ticket", "comm_d", "replica_id"):
            phase1 = self.use()
            phase1[name][0] ^= 1
            self.rewrap(phase1)
            self.rejects((*VERIFY, *MINER), "replica_id is not the one")
        self.rewrap(self.use() | {"registered_proof": "StackedDrg2KiBV1"})
        self.rejects((*VERIFY, *MINER), "replica_id is not the one")

    def test_a_wrong_parent_is_named(self):
        phase1 = self.use()
        challenge = partitions(phase1)[0][1]
        parent = challenge["replica_column_proofs"]["exp_parents"][3]
        levels(parent["inclusion_proof"])[0]["index"] ^= 1
        self.rewrap(phase1)
        node, true = challenge["labeling_proofs"][0]["node"], parent["column"]["index"]
        self.rejects(
            (*VERIFY, *MINER),
            f"challenge 1: exp_parents[3] opens node {true ^ 1}, ",
            f"but that parent of node {node} is node {true}",
        )

    def test_the_seed_and_the_ticket_are_needed_only_with_a_miner(self):
        for name in ("seed", "ticket"):
            self.rewrap(self.use() | {name: None})
            self.assert_valid()
            self.refuses((*VERIFY, *MINER), f'the challenges depend on "{name}"')

    def test_the_sector_number_comes_from_the_request_or_the_wrapper(self):
        phase1 = self.use()
        wrapper, bare = self.read("c1.json"), json.dumps(phase1).encode()
        for content in (
            porep_request(wrapper, miner=1000),
            porep_request(wrapper, miner=1000, sector_number=7),
            porep_request(bare, miner=1000, sector_number=7),
            phase1 | {"SectorNum": 7},
        ):
            self.write("c1.json", content)
            self.assert_checked(VERIFY if "miner" in content else (*VERIFY, *MINER))
        self.write("c1.json", porep_request(wrapper, sector_number=8))
        self.refuses((*VERIFY, *MINER), "is for sector 8, but its vanilla proof has SectorNum 7")
        self.write("c1.json", porep_request(bare, sector_number=8))
        self.rejects((*VERIFY, *MINER), "replica_id", "sector 8 of miner 1000")
        for content in (bare, porep_request(bare)):
            self.write("c1.json", content)
            self.refuses((*VERIFY, *MINER), "the sector's number, which is missing")

    def test_a_sample_passes_only_for_its_own_miner(self):
        sample = ("filecoin", "sample", "8MiB", "sample.json")
        synth = ("filecoin", "synth", "sample.json")
        self.assertIn("opens the true challenges", self.succeeds(*sample, *MINER).stderr)
        self.succeeds(*synth, *MINER)
        self.rejects((*synth, "--miner=1001"), "replica_id")
        self.succeeds(*sample)
        self.rejects((*synth, *MINER), "replica_id")

    def test_a_sample_without_a_miner_never_changes(self):
        sample = self.succeeds("filecoin", "sample", "2KiB", "-").stdout.encode()
        self.assertEqual(
            hashlib.sha256(sample).hexdigest(),
            "40c68f17362a2b8e66875f4d56787089b5add3bcde3793981c126f1c211a748f",
        )
