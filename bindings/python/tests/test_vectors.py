"""Runs bindings/vectors.json. tests/bindings installs the wheel, and makes the vectors' folder."""

import json
import os
import unittest
from pathlib import Path

import proofhouse

os.chdir(os.environ["PROOFHOUSE_VECTORS"])
CALLS = {
    "full_prove": proofhouse.full_prove,
    "prove": proofhouse.prove,
    "verify": proofhouse.verify,
    "witness": proofhouse.calculate_witness,
    "verification_key": proofhouse.export_verification_key,
}


class Vectors(unittest.TestCase):
    def check(self, vector, are_paths):
        files = [name if are_paths else Path(name).read_bytes() for name in vector["files"]]
        if "status" in vector:
            with self.assertRaises(proofhouse.ProofhouseError) as caught:
                CALLS[vector["call"]](*files)
            self.assertEqual(caught.exception.status, vector["status"])
            if are_paths:
                self.assertEqual(str(caught.exception), vector["message"])
            return
        result = CALLS[vector["call"]](*files)
        if "public" in vector:
            self.assertEqual(result[1], vector["public"])
            self.assertIs(proofhouse.verify("vk.json", result[1], result[0]), True)
        elif "valid" in vector:
            self.assertIs(result, vector["valid"])
        else:
            wanted = Path(vector["equals"]).read_bytes()
            self.assertEqual(result, wanted if vector["call"] == "witness" else json.loads(wanted))

    def test_each_with_paths_and_with_bytes(self):
        for vector in json.loads(Path("vectors.json").read_bytes())["cases"]:
            with self.subTest(vector):
                self.check(vector, True)
                if not vector.get("paths_only"):
                    self.check(vector, False)
