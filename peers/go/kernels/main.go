// Command gnark-kernels times one of gnark-crypto's kernels on random input, and prints the median
// of its runs in seconds. It takes the same arguments as bench/kernels.c.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/consensys/gnark-crypto/ecc"
	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	blsfr "github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	blsfft "github.com/consensys/gnark-crypto/ecc/bls12-381/fr/fft"
	bn "github.com/consensys/gnark-crypto/ecc/bn254"
	bnfr "github.com/consensys/gnark-crypto/ecc/bn254/fr"
	bnfft "github.com/consensys/gnark-crypto/ecc/bn254/fr/fft"
)

const usage = "usage: gnark-kernels bn128|bls12381 g1|g2|ntt LOG_SIZE THREADS RUNS"

// The points repeat after this many, to keep the preparation short. A bucket almost never meets its
// own content, so the work is that of distinct points.
const distinctPoints = 1 << 12

type scalar[S any] interface {
	*S
	MustSetRandom() *S
	Mul(a, b *S) *S
}

// randomScalars returns the powers of one random scalar.
func randomScalars[S any, P scalar[S]](size int) []S {
	scalars := make([]S, size)
	P(&scalars[0]).MustSetRandom()
	for i := 1; i < size; i++ {
		P(&scalars[i]).Mul(&scalars[i-1], &scalars[0])
	}
	return scalars
}

type jacobian[J, A, S any] interface {
	*J
	MultiExp(points []A, scalars []S, config ecc.MultiExpConfig) (*J, error)
}

// msm returns a function that runs one MSM.
func msm[J, A, S any, PJ jacobian[J, A, S], PS scalar[S]](
	size int, generator *A, multiples func(*A, []S) []A,
) func() {
	distinct := multiples(generator, randomScalars[S, PS](min(size, distinctPoints)))
	points, scalars := slices.Repeat(distinct, size/len(distinct)), randomScalars[S, PS](size)
	return func() {
		if _, err := PJ(new(J)).MultiExp(points, scalars, ecc.MultiExpConfig{}); err != nil {
			log.Fatal(err)
		}
	}
}

// prepare returns the kernel to time, or nil for an unknown name. The transform leaves its output
// bit-reversed, and its twiddles are computed beforehand.
func prepare(name string, size int) func() {
	_, _, bnG1, bnG2 := bn.Generators()
	_, _, blsG1, blsG2 := bls.Generators()
	switch name {
	case "bn128 g1":
		return msm[bn.G1Jac](size, &bnG1, bn.BatchScalarMultiplicationG1)
	case "bn128 g2":
		return msm[bn.G2Jac](size, &bnG2, bn.BatchScalarMultiplicationG2)
	case "bls12381 g1":
		return msm[bls.G1Jac](size, &blsG1, bls.BatchScalarMultiplicationG1)
	case "bls12381 g2":
		return msm[bls.G2Jac](size, &blsG2, bls.BatchScalarMultiplicationG2)
	case "bn128 ntt":
		domain, values := bnfft.NewDomain(uint64(size)), randomScalars[bnfr.Element](size)
		return func() { domain.FFT(values, bnfft.DIF) }
	case "bls12381 ntt":
		domain, values := blsfft.NewDomain(uint64(size)), randomScalars[blsfr.Element](size)
		return func() { domain.FFT(values, blsfft.DIF) }
	}
	return nil
}

func positive(text string) int {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		log.Fatal(usage)
	}
	return number
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 6 {
		log.Fatal(usage)
	}
	runtime.GOMAXPROCS(positive(os.Args[4]))
	kernel := prepare(os.Args[1]+" "+os.Args[2], 1<<positive(os.Args[3]))
	if kernel == nil {
		log.Fatal(usage)
	}
	debug.SetGCPercent(-1) // Collect between runs, outside the timing.
	times := make([]time.Duration, positive(os.Args[5]))
	for i := range times {
		runtime.GC()
		start := time.Now()
		kernel()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	fmt.Printf("%.6f\n", times[len(times)/2].Seconds())
}
