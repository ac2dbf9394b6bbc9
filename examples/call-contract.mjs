// Usage: node call-contract.mjs VERIFIER.sol CALLDATA
//
// Compiles a verifier, deploys it on an EVM inside this process, and calls verifyProof with the text
// that `proofhouse zkey export soliditycalldata` prints. It needs `npm install solc @ethereumjs/evm`.
import { readFileSync, realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createEVM } from "@ethereumjs/evm";
import solc from "solc";

export function compile(source, settings = { optimizer: { enabled: true } }, compiler = solc) {
    const outputSelection = { "*": { "*": ["evm.bytecode.object", "evm.methodIdentifiers"] } };
    const request = {
        language: "Solidity",
        sources: { "verifier.sol": { content: source } },
        settings: { ...settings, outputSelection },
    };
    const { contracts, errors = [] } = JSON.parse(compiler.compile(JSON.stringify(request)));
    const messages = errors.map((error) => error.formattedMessage);
    if (errors.some((error) => error.severity === "error")) throw new Error(messages.join("\n"));
    const { bytecode, methodIdentifiers } = contracts["verifier.sol"].Groth16Verifier.evm;
    const [[signature, selector]] = Object.entries(methodIdentifiers);
    return { code: Buffer.from(bytecode.object, "hex"), signature, selector, warnings: messages };
}

// Arrays of a fixed length are encoded in place. A circuit with no public signal has a dynamic one.
function encode({ signature, selector }, calldata) {
    const [a, b, c, signals] = JSON.parse(`[${calldata}]`);
    const offsetAndLength = signature.endsWith("[])") ? [9 * 32, signals.length] : [];
    const words = [...a, ...b.flat(), ...c, ...offsetAndLength, ...signals];
    const digits = words.map((word) => BigInt(word).toString(16).padStart(64, "0"));
    return Buffer.from(selector + digits.join(""), "hex");
}

// Gives a function that calls verifyProof.
export async function deploy(contract, evmOptions = {}) {
    const evm = await createEVM(evmOptions);
    const created = await evm.runCall({ data: contract.code, gasLimit: 30_000_000n });
    const failure = created.execResult.exceptionError;
    if (failure) throw new Error(`The contract could not be deployed: ${failure.error}`);
    for (const address of evm.precompiles.keys()) evm.journal.addAlwaysWarmAddress(`0x${address}`);
    return async (calldata, gasLimit = 10_000_000n) => {
        const data = encode(contract, calldata);
        const { execResult } = await evm.runCall({ to: created.createdAddress, data, gasLimit });
        const result = execResult.exceptionError?.error ?? execResult.returnValue[31] === 1;
        return { result, gas: Number(execResult.executionGasUsed) };
    };
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
    const [path, calldata] = process.argv.slice(2);
    const verifyProof = await deploy(compile(readFileSync(path, "utf8")));
    const { result, gas } = await verifyProof(calldata);
    console.log(`verifyProof gives ${result}, for ${gas} gas`);
    process.exitCode = result === true ? 0 : 1;
}
