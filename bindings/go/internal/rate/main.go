// Usage: rate KEY.zkey WITNESS.wtns COUNT. It times the second of two rounds.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	"proofhouse"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: rate KEY.zkey WITNESS.wtns COUNT")
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	engine := must(proofhouse.NewEngine(proofhouse.Options{}))
	key := must(engine.OpenKey(ctx, proofhouse.Bytes(must(os.ReadFile(os.Args[1])))))
	witness, count := proofhouse.Bytes(must(os.ReadFile(os.Args[2]))), must(strconv.Atoi(os.Args[3]))
	var start time.Time
	for i := 0; i < 2*count; i++ {
		if i == count {
			start = time.Now()
		}
		must(key.Prove(ctx, witness))
	}
	fmt.Println("proofs a second:", float64(count)/time.Since(start).Seconds())
}
