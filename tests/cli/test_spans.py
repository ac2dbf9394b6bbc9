"""What the commands write to ASSAY_TRACE."""

import os

from harness import PROVE, VERIFY, ProgramTest


def traced(path):
    return {"env": {**os.environ, "ASSAY_TRACE": path}}


class Spans(ProgramTest):
    def test_commands_add_their_phases_with_kinds_stages_and_sizes(self):
        self.succeeds(*PROVE, "--trace", "own.json", **traced("spans.json"))
        *phases, whole = self.read_json("spans.json")
        own = [e["name"] for e in self.read_json("own.json")["traceEvents"][2:]]
        self.assertEqual([phase["name"] for phase in phases], own)
        labels = {phase["name"]: (phase["cat"], phase["args"].get("stage")) for phase in phases}
        self.assertEqual(labels["open key"], ("copy", "loading"))
        self.assertEqual(labels["read witness"], ("copy", "witness"))
        self.assertEqual(labels["msm B"], ("arithmetic", "proving"))
        self.assertEqual(labels["verify"], ("arithmetic", "verification"))
        self.assertEqual({key for phase in phases for key in phase["args"]}, {"id", "stage"})
        sizes = {f"{name}-bytes": len(self.read(f"{name}.json")) for name in ("proof", "public")}
        self.assertEqual(whole["args"], {"id": whole["args"]["id"], **sizes})

        self.succeeds(*VERIFY, **traced("spans.json"))
        names = [e["name"] for e in self.read_json("spans.json")]
        self.assertEqual(
            names[len(own) :], ["proofhouse prove", "read", "verify", "proofhouse verify"]
        )

    def test_a_file_that_cannot_be_written_fails_no_proof(self):
        self.assertEqual(self.succeeds(*PROVE, **traced("absent/spans.json")).stderr, "")
        self.succeeds(*VERIFY)
