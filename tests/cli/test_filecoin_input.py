"""Phase-1 outputs: the forms that are read, and what is said of the rest."""

import base64
import json
import os

from harness import replacing

from filecoin import (
    SEALED,
    SYNTH,
    VERIFY,
    FilecoinTest,
    R,
    body,
    levels,
    partitions,
    sealed,
    toy_vk,
    unwrap,
    wrap,
)

BARE = unwrap(SEALED.read_bytes())
ENCODED = base64.b64encode(BARE).decode()


def reverse_keys(text):
    return json.loads(text, object_pairs_hook=lambda pairs: dict(reversed(pairs)))


def without_name(phase1):
    """As filecoin-proofs serialises it, below filecoin-proofs-api."""
    rest = {key: value for key, value in phase1.items() if key != "registered_proof"}
    return {**rest, "vanilla_proofs": partitions(phase1)}


def columns(challenge):
    found = challenge["replica_column_proofs"]
    yield "c_x", found["c_x"]
    for kind in ("drg_parents", "exp_parents"):
        yield from ((f"{kind}[{i}]", column) for i, column in enumerate(found[kind]))


class AcceptedForms(FilecoinTest):
    """The toy proof verifies only if every public value was read correctly."""

    def test_each_form_gives_the_same_values(self):
        wrapper = SEALED.read_text()
        forms = {
            "wrapper": wrapper.encode(),
            "wrapper alone": wrap(BARE),
            "wrapper reversed": reverse_keys(wrapper),
            "bare": BARE,
            "bare reversed": reverse_keys(BARE),
            "bare and unnamed": without_name(sealed()),
            "indented": json.dumps(sealed(), indent="\t").replace("\n", "\r\n").encode(),
            "byte-order mark": wrapper.encode("utf-8-sig"),
            "UTF-16": wrapper.encode("utf-16"),
            "base64 in lines": {"Phase1Out": base64.encodebytes(BARE).decode()},
        }
        for blanks in range(3):
            forms[f"padding {blanks}"] = wrap(BARE + b" " * blanks)
        for version in ("V1", "V1_1_Feat_SyntheticPoRep"):
            forms[version] = {**sealed(), "registered_proof": f"StackedDrg2KiB{version}"}
        for form, content in forms.items():
            with self.case("c1.json", content, form=form):
                self.assert_valid()
                self.assertIn("partition 0: 2,687,961 rows", self.succeeds(*SYNTH).stdout)

    def test_base64_may_use_every_digit(self):
        content = wrap(BARE[:-1] + b',"note":"' + bytes(range(0x80, 0x100)) * 3 + b'???~~~"}')
        self.assertEqual(len(set(content["Phase1Out"]) - {"="}), 64)
        self.write("c1.json", json.dumps(content).replace("/", "\\/").encode())
        self.assert_valid()

    def test_it_may_be_piped(self):
        self.assert_valid(replacing(VERIFY, "c1.json", "-"), feed=self.read("c1.json"))


class Malformed(FilecoinTest):
    def refuses_each(self, *cases):
        for content, cause in cases:
            with self.case("c1.json", content, cause=cause):
                self.refuses(SYNTH, "c1.json", cause)

    def test_another_kind_of_file(self):
        self.refuses_each(
            (b"", "is empty"),
            (toy_vk(), "is a Filecoin key"),
            (self.read("proof.bin"), "where the JSON of seal commit phase 1 was expected"),
            (
                self.read("key.zkey"),
                "(.zkey), where the JSON of seal commit phase 1 was expected",
            ),
            (self.read("proof.json"), "it has no vanilla_proofs"),
            ([], "it has no vanilla_proofs"),
        )

    def test_broken_json(self):
        wrapper = SEALED.read_bytes()
        self.refuses_each(
            *((text[:-cut], "truncated?") for text in (wrapper, BARE) for cut in (3, 5000)),
            (wrap(BARE[:-5000]), "in Phase1Out, the JSON ends too early"),
            (wrap(b""), "in Phase1Out, the JSON ends too early"),
            (BARE + BARE, f"not valid near byte {len(BARE) + 1:,}"),
            (b"[" * 1000, "nested too deeply"),
            (b'{"Phase1Out":"","Phase1Out":""}', '"Phase1Out" appears twice'),
            (BARE.replace(b'"leaf"', b'"leaf":0,"leaf"'), 'Single has "leaf" twice'),
        )

    def test_broken_base64(self):
        for place in (0, 4001, 4002, 4003, len(ENCODED) - 5):
            for stray in "*-é":
                text = ENCODED[:place] + stray + ENCODED[place + 1 :]
                self.refuses_each(({"Phase1Out": text}, f"broken near character {place:,}\n"))
        self.refuses_each(
            ({"Phase1Out": ENCODED[:4001]}, "base64 ends too early"),
            ({"Phase1Out": "e30=e30="}, "base64 is broken near character 4"),
            ({"Phase1Out": sealed()}, "a string of base64 was expected"),
        )

    def test_sizes_that_disagree(self):
        self.refuses_each(
            (wrap(BARE, SectorSize=2**23), "SectorSize is 8,388,608, but the proofs are of a 2KiB"),
            ({**sealed(), "registered_proof": "StackedDrg8MiBV1_1"}, "a 8MiB sector has 18"),
            ({**sealed(), "registered_proof": "StackedDrg32GiBV1"}, "a 32GiB sector has 10"),
            ({**sealed(), "registered_proof": "StackedDrg4KiBV1"}, "not a known type"),
        )

    def test_non_interactive_porep(self):
        phase1 = sealed()
        phase1["registered_proof"] = "StackedDrg2KiBV1_2_Feat_NonInteractivePoRep"
        partitions(phase1)[:] *= 13
        self.refuses_each(*((form, "non-interactive") for form in (phase1, without_name(phase1))))
        os.truncate(self.folder / "c1.json", 600 << 20)  # Its size at 32 GiB.
        self.assert_complaint(self.run_program(*SYNTH), ["256", "non-interactive"], 2)

    def test_elements_out_of_range(self):
        modulus = list(R.to_bytes(32, "little"))
        for name in ("replica_id", "comm_d", "comm_r"):
            self.refuses_each(({**sealed(), name: modulus}, f"{name} is out of range"))
        not_bytes = "is not a list of 32 numbers from 0 to 255"
        cases = [(modulus, "is out of range"), ([255] * 32, "is out of range")]
        cases += [([0] * count, not_bytes) for count in (0, 31, 33)]
        cases += [([byte] + [0] * 31, not_bytes) for byte in (256, -1, 2**64, 0.5, "1", None, [])]
        place = "partition 0, challenge 1: replica_column_proofs.exp_parents[7].column.rows[1]"
        for value, cause in cases:
            phase1 = sealed()
            dict(columns(partitions(phase1)[0][1]))["exp_parents[7]"]["column"]["rows"][1] = value
            self.refuses_each((phase1, f"{place} {cause}"))

    def test_a_challenge_of_the_wrong_shape(self):
        changes = {
            'the JSON has no "comm_d_proofs"': lambda c: c.pop("comm_d_proofs"),
            "drg_parents has 5 items": lambda c: c["replica_column_proofs"]["drg_parents"].pop(),
            "path[0].hashes has 6 items": lambda c: levels(c["comm_r_last_proof"])[0][
                "hashes"
            ].pop(),
            "number below 2\n": lambda c: levels(c["comm_d_proofs"])[5].update(index=2),
            "number below 64\n": lambda c: c["labeling_proofs"][0].update(node=64),
            "root differs": lambda c: body(c["comm_r_last_proof"]).update(root=[0] * 32),
        }
        for cause, change in changes.items():
            phase1 = sealed()
            change(partitions(phase1)[0][1])
            with self.case("c1.json", phase1, cause=cause):
                self.refuses(SYNTH, "partition 0, challenge 1: ", cause)


class Unsatisfied(FilecoinTest):
    def assert_blamed(self, phase1, holder, key, *fragments):
        """Flips the lowest bit of holder[key] for one run."""
        holder[key] ^= 1
        with self.case("c1.json", phase1, fragments=fragments):
            self.rejects(SYNTH, *fragments)
        holder[key] ^= 1

    def test_a_wrong_merkle_path_is_named(self):
        phase1 = sealed()
        for number, challenge in enumerate(partitions(phase1)[0]):
            proofs = {name: challenge[name] for name in ("comm_d_proofs", "comm_r_last_proof")}
            proofs.update((name, column["inclusion_proof"]) for name, column in columns(challenge))
            for name, proof in proofs.items():
                level = levels(proof)[-number]
                place = f"c1.json: partition 0, challenge {number}: "
                self.assert_blamed(phase1, level["hashes"][-number], 0, place, name)
                if number == 0:
                    self.assert_blamed(phase1, level, "index", place, name)

    def test_a_wrong_label_is_named(self):
        phase1 = sealed()
        for name, column in columns(partitions(phase1)[0][1]):
            for layer, label in enumerate(column["column"]["rows"], start=1):
                cause = f"label in layer {layer}" if name == "c_x" else name
                self.assert_blamed(phase1, label, 0, "partition 0, challenge 1: ", cause)

    def test_a_wrong_leaf_node_or_commitment_is_named(self):
        phase1 = sealed()
        challenge = partitions(phase1)[0][1]
        leaf = body(challenge["comm_d_proofs"])["leaf"]
        self.assert_blamed(phase1, leaf, 0, "challenge 1: the leaf")
        self.assert_blamed(phase1, challenge["labeling_proofs"][0], "node", "challenge 1: ", "node")
        self.assert_blamed(phase1, phase1["comm_d"], 0, "do not lead to comm_d")
        self.assert_blamed(phase1, phase1["comm_r"], 0, "comm_r is not the hash")
        self.assert_blamed(phase1, phase1["replica_id"], 0, "not the hash of the replica id")
