// Runs bindings/vectors.json. tests/bindings installs the package, and makes the vectors' folder.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { groth16, ProofhouseError, wtns, zKey } from "proofhouse";

process.chdir(process.env.PROOFHOUSE_VECTORS);
const json = (name) => JSON.parse(readFileSync(name));
const codes = { 1: "INVALID", 2: "BAD_INPUT", 4: "IO_ERROR" };
const calls = {
  full_prove: groth16.fullProve,
  prove: groth16.prove,
  verify: groth16.verify,
  witness: wtns.calculate,
  verification_key: zKey.exportVerificationKey,
};

async function check(vector, arePaths) {
  const files = arePaths ? vector.files : vector.files.map((name) => readFileSync(name));
  const result = await calls[vector.call](...files).catch((error) => error);
  if (vector.status) {
    assert.ok(result instanceof ProofhouseError);
    assert.equal(result.code, codes[vector.status]);
    if (arePaths) assert.equal(result.message, vector.message);
  } else if (vector.public) {
    assert.deepEqual(result.publicSignals, vector.public);
    assert.equal(await groth16.verify(json("vk.json"), result.publicSignals, result.proof), true);
  } else if (vector.call === "verify") {
    assert.equal(result, vector.valid);
  } else {
    assert.deepEqual(result, (vector.call === "witness" ? readFileSync : json)(vector.equals));
  }
}

for (const vector of json("vectors.json").cases) {
  test(`${vector.call} ${vector.files.join(" ")}`, async () => {
    await check(vector, true);
    if (!vector.paths_only) await check(vector, false);
  });
}
