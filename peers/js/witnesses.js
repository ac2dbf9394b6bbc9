// Usage: node witnesses.js CIRCUIT.wasm INPUT...
// Has snarkjs compute many witnesses in one process. For each input it writes INPUT.log, and either
// INPUT.wtns or INPUT.error.
import { readFileSync, writeFileSync } from "node:fs";
import { wtns } from "snarkjs";

const [path, ...inputs] = process.argv.slice(2);
const module = readFileSync(path);
console.error = () => {};
for (const input of inputs) {
    let log = "";
    console.log = (line) => (log += `${Array.isArray(line) ? line.join(" ") : line}\n`);
    const witness = { type: "mem" };
    try {
        await wtns.calculate(JSON.parse(readFileSync(input, "utf8")), module, witness);
        writeFileSync(`${input}.wtns`, witness.data);
    } catch (error) {
        writeFileSync(`${input}.error`, String(error));
    }
    writeFileSync(`${input}.log`, log);
}
