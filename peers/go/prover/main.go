// Command gnark-prover proves the circuit of examples/dense.c with gnark, with the key in memory,
// and prints its rate as bench/resident.c does. The key is made on first use, and kept in a file.
package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"math/big"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"
)

const usage = "usage: gnark-prover bn128|bls12381 LOG_SIZE KEY_FILE COUNT"

// dense takes x to x * (x + i) at each step. gnark spends a constraint on equating the output, so
// that takes the place of the last step.
type dense struct {
	Output frontend.Variable `gnark:",public"`
	Input  frontend.Variable
	steps  int
}

func (c *dense) Define(api frontend.API) error {
	x := c.Input
	for i := 1; i <= c.steps; i++ {
		x = api.Mul(x, api.Add(x, i))
	}
	api.AssertIsEqual(x, c.Output)
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func assign(steps int, modulus *big.Int) *dense {
	input := new(big.Int).Div(modulus, big.NewInt(3))
	x, sum := new(big.Int).Set(input), new(big.Int)
	for i := 1; i <= steps; i++ {
		x.Mod(x.Mul(x, sum.Add(x, big.NewInt(int64(i)))), modulus)
	}
	return &dense{Output: x, Input: input}
}

func writeKeys(path string, system constraint.ConstraintSystem) {
	proving, verifying, err := groth16.Setup(system)
	check(err)
	file := must(os.Create(path + ".partial"))
	out := bufio.NewWriter(file)
	must(verifying.WriteRawTo(out))
	check(errors.Join(proving.WriteDump(out), out.Flush(), file.Close()))
	check(os.Rename(file.Name(), path))
}

func readKeys(in io.Reader, curve ecc.ID) (groth16.ProvingKey, groth16.VerifyingKey) {
	proving, verifying := groth16.NewProvingKey(curve), groth16.NewVerifyingKey(curve)
	must(verifying.ReadFrom(in))
	check(proving.ReadDump(in))
	return proving, verifying
}

// seconds times a function, with garbage collected beforehand and not during it.
func seconds(run func()) float64 {
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	start := time.Now()
	run()
	return time.Since(start).Seconds()
}

func main() {
	log.SetFlags(0)
	logger.Disable()
	curves := map[string]ecc.ID{"bn128": ecc.BN254, "bls12381": ecc.BLS12_381}
	if len(os.Args) != 5 || curves[os.Args[1]] == ecc.UNKNOWN {
		log.Fatal(usage)
	}
	curve, path, count := curves[os.Args[1]], os.Args[3], must(strconv.Atoi(os.Args[4]))
	steps := 1<<must(strconv.Atoi(os.Args[2])) - 16 - 1
	system := must(frontend.Compile(curve.ScalarField(), r1cs.NewBuilder, &dense{steps: steps}))
	if _, err := os.Stat(path); err != nil {
		writeKeys(path, system)
	}
	proving, verifying := readKeys(bufio.NewReader(must(os.Open(path))), curve)
	witness := must(frontend.NewWitness(assign(steps, curve.ScalarField()), curve.ScalarField()))

	// Prove also solves for the witness, which we are given, so that much is taken off.
	total := 0.0
	for range count {
		var proof groth16.Proof
		total += seconds(func() { proof = must(groth16.Prove(system, proving, witness)) })
		total -= seconds(func() { must(system.Solve(witness)) })
		check(groth16.Verify(proof, verifying, must(witness.Public())))
	}
	fmt.Printf("proofs a second: %.5f\n", float64(count)/total)
}
