// Benchmarks whose work is multiplied by WORK. With BROKEN set, one of them fails.
package sums

import (
	"fmt"
	"os"
	"strconv"
	"testing"
)

var sink int

func sum(b *testing.B, size int) {
	work, _ := strconv.Atoi(os.Getenv("WORK"))
	for i := 0; i < b.N; i++ {
		for j := 0; j < size*work; j++ {
			sink += j
		}
	}
}

func BenchmarkSum(b *testing.B) {
	b.Run("size-100", func(b *testing.B) { sum(b, 100) })
	b.Run("size-1000", func(b *testing.B) { sum(b, 1000) })
}

func BenchmarkPrinting(b *testing.B) {
	fmt.Println("status: running", b.N)
	if os.Getenv("BROKEN") != "" {
		b.Fatal("broken")
	}
	b.SetBytes(4000)
	sum(b, 500)
}

func BenchmarkSkipped(b *testing.B) { b.Skip("needs a GPU") }
