// Usage: node calls.js REQUESTS.json, in a folder with call-contract.mjs and node_modules.
// Each request names a contract, how to build and run it, and calls. This prints a result for each.
import { readFileSync } from "node:fs";
import { Common, Mainnet } from "@ethereumjs/common";
import { paramsEVM } from "@ethereumjs/evm";
import { compile, deploy } from "./call-contract.mjs";

// An EVM whose pairing precompile costs `factor` times today's price.
function repriced(factor) {
    const params = structuredClone(paramsEVM);
    params[1679].bn254PairingGas *= factor;
    params[1679].bn254PairingWordGas *= factor;
    return { common: new Common({ chain: Mainnet }), params };
}

const results = [];
for (const request of JSON.parse(readFileSync(process.argv[2], "utf8"))) {
    const compiler = (await import(request.compiler ?? "solc")).default;
    const contract = compile(readFileSync(request.path, "utf8"), request.settings, compiler);
    const verifyProof = await deploy(contract, repriced(request.price ?? 1));
    const calls = [];
    for (const [calldata, gas] of request.calls) calls.push(await verifyProof(calldata, BigInt(gas)));
    results.push({ signature: contract.signature, warnings: contract.warnings, calls });
}
console.log(JSON.stringify(results));
